version: 1
name: parts/points
description: List the points that some equipment has in some roles, with what a review needs to know of each.
inputs:
  equipment: {type: object, description: An entry of the site file}
  roles: {type: array, items: {type: string}, description: Those that it does not have are passed over}
steps:
  - let:
      of: ${{ inputs.equipment }}
      words: '${{ fromPairs(map(inputs.roles, [#, roleWords(#)])) }}'
      bound: >-
        ${{ inputs.roles | filter(# in vars.of.points) | map(let role = #; role in vars.of.several
        ? map(vars.of.several[role], merge({history: nil, unit: nil, range: nil, active: nil}, #,
          {role: role, label: vars.words[role] + " " + string(#index + 1)}))
        : [{role: role, label: vars.words[role], ord: vars.of.points[role], history: get(vars.of.histories, role),
          unit: get(vars.of.units, role), range: get(vars.of.ranges, role), active: get(vars.of.active, role)}]) | flatten() }}
outputs:
  words: ${{ vars.words }}
  points: >-
    ${{ map(vars.bound, let role = site.roles[.role] ?? {}; merge(#, {quantity: role.quantity, plausible: role.plausible,
    measured: role.direction == "sensor" and role.quantity not in ["state", "percent"] and not (.role matches "_(sp|limit)$")})) }}
