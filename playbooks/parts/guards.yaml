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
  - let:
      # A role may go on, as in "zone_temp of VAV-101".
      guards: >-
        ${{ map(inputs.guards, let words = split(.role, " ");
        merge(#, {says: join(concat(["The", roleWords(words[0])], words[1:]), " ")})) }}
outputs:
  unread: >-
    ${{ vars.guards | filter(.role not in steps.now.result.values)
    | map(.says + " cannot be read (" + steps.now.result.unread[.role] + ")") | join(". ") }}
  tripped: >-
    ${{ let now = steps.now.result.values;
    vars.guards | filter(.role in now and (now[.role] < .min or now[.role] > .max))
    | map(let unit = (" " + .unit) ?? ""; .role endsWith "_alarm" ? .says + " has tripped"
    : .active != nil ? trimSuffix(.says, " status") + (now[.role] == 1 ? " is on" : " is off")
    : .says + " is " + string(now[.role]) + unit + (now[.role] < .min ? ", below " + string(.min) : ", above " + string(.max)) + unit
      + ", which is the test's limit") | join(". ") }}
