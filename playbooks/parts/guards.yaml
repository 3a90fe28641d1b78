version: 1
name: parts/guards
description: Read some guards once, and say in words which cannot be read and which are tripped.
inputs:
  guards: {type: array, description: "An equipment's `guards`, as parts/choose gives them"}
steps:
  - id: now
    use: parts/read
    with:
      points: ${{ inputs.guards }}
outputs:
  unread: >-
    ${{ inputs.guards | filter(.role not in steps.now.result.values)
    | map(.role + " cannot be read (" + steps.now.result.unread[.role] + ")") | join(". ") }}
  tripped: >-
    ${{ let now = steps.now.result.values;
    inputs.guards | filter(.role in now and (now[.role] < .min or now[.role] > .max))
    | map(.role + " is " + (.active != nil ? (now[.role] == 1 ? "on" : "off") : string(now[.role]) + " " + (.unit ?? "")
    + (now[.role] < .min ? ", below " + string(.min) : ", above " + string(.max)))) | join(". ") }}
