version: 1
name: parts/with-roles
description: >-
  Choose the equipment that has any of some roles. Each is its site entry, with those `roles` that it has. A role that none has, and
  named equipment that has none, are inconclusive.
inputs:
  roles: {type: array, items: {type: string}, description: The roles}
  equipment: {type: array, items: {type: string}, description: Only these; all if empty}
  skip: {type: array, items: {type: string}, description: Not these}
  ahu: {type: string, description: Only this air handler and its boxes}
steps:
  - id: scope
    use: parts/narrow
    with:
      from: ${{ values(site.equipment) }}
      equipment: ${{ inputs.equipment }}
      skip: ${{ inputs.skip }}
      ahu: ${{ inputs.ahu }}
  - let:
      all: '${{ map(steps.scope.result.equipment, let one = #; merge(one, {roles: filter(uniq(inputs.roles), # in one.points)})) }}'
      unbound: '${{ filter(inputs.roles, let role = #; none(vars.all, role in .roles)) }}'
      bare: '${{ vars.all | filter(len(.roles) == 0 and len(inputs.equipment) > 0) | map(.name) }}'
  - name: The site file binds what was asked for
    if: len(vars.all) > 0 and len(vars.unbound) + len(vars.bare) > 0
    check: false
    inconclusive: true
    finding: >-
      ${{ len(vars.unbound) > 0 ? "None of this equipment has a point for " + join(map(vars.unbound, roleWords(#)), " or ")
      : "The site file gives " + join(vars.bare, " and ") + " no point for " + join(map(inputs.roles, roleWords(#)), " or ") }}
    evidence:
      expected: A point for each role that was asked for
outputs:
  equipment: ${{ filter(vars.all, len(.roles) > 0) }}
