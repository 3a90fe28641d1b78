version: 1
name: haystack-tag
description: >-
  Give each point that the site file binds the Haystack tags of its role. Tags cannot be removed, so review the site file first.
  The station's ruleset is borrowed and put back.
inputs:
  equipment: {type: array, items: {type: string}, format: equipment, among: [plants, ahus, boxes], default: [], description: Only this equipment; all if empty}
  skip: {type: array, items: {type: string}, format: equipment, default: [], description: Equipment to leave out}
  ahu: {type: string, format: equipment, among: [ahus], default: "", description: Only this air handler and its boxes}
steps:
  - id: scope
    use: parts/narrow
    with:
      from: ${{ concat(site.plants, site.ahus, site.boxes) }}
      equipment: ${{ inputs.equipment }}
      skip: ${{ inputs.skip }}
      ahu: ${{ inputs.ahu }}
  - id: before
    for_each: steps.scope.result.equipment
    as: unit
    key: unit.name
    steps:
      - id: read
        use: parts/tags
        with:
          equipment: ${{ unit }}
      - let:
          wanting: ${{ filter(steps.read.result.points, .read and len(.lacks) > 0 and len(.clashes) == 0) }}
    outputs:
      name: ${{ unit.name }}
      ord: ${{ unit.ord }}
      right: ${{ count(steps.read.result.points, .right) }}
      ords: ${{ map(vars.wanting, .ord) }}
      rules: >-
        ${{ map(vars.wanting, ({id: .role, conditions: [{field: "name", op: "equals", value: last(split(.ord, "/"))}],
        tags: fromPairs(map(.lacks, [#, "m:"]))})) }}
  - let:
      # A rule sees only a name, which may mean something else on other equipment. So only like equipment shares a ruleset.
      groups: ${{ steps.before.result | filter(len(.rules) > 0) | groupBy(toJSON(.rules)) | values() }}
  - id: ruleset
    call: nmcp.haystack.getRuleset
  - name: A ruleset cannot be deleted, so an empty one is what is put back
    if: len(vars.groups) > 0 and not steps.ruleset.result.exists
    call: nmcp.haystack.setRuleset
    with:
      content: '{"rules":[]}'
  - id: tag
    for_each: vars.groups
    as: group
    key: group[0].name
    steps:
      - id: borrow
        call: nmcp.haystack.setRuleset
        with:
          content: '${{ toJSON({rules: group[0].rules}) }}'
        temporary: true
      - id: each
        for_each: group
        as: unit
        key: unit.name
        steps:
          - id: rehearse
            call: nmcp.haystack.applyRules
            with:
              ord: ${{ unit.ord }}
              dryRun: true
          - id: apply
            # Another component under it may have the same name as a bound point.
            if: all(steps.rehearse.result.matches, .ord in unit.ords)
            call: nmcp.haystack.applyRules
            with:
              ord: ${{ unit.ord }}
              dryRun: false
  - id: after
    for_each: steps.scope.result.equipment
    as: unit
    key: unit.name
    steps:
      - id: read
        use: parts/tags
        with:
          equipment: ${{ unit }}
      - id: all
        record: outputs
        steps:
          - id: search
            use: parts/inventory
            with:
              roots: ["${{ unit.ord }}"]
              types: ^(Numeric|Boolean|Enum|String)(Point|Writable)$
              limit: 500
        outputs:
          unbound: ${{ steps.search.result.components | filter(.ord not in values(unit.points)) | map(unit.name + "/" + .displayName) }}
      - let:
          wrong: ${{ filter(steps.read.result.points, not .right) }}
      - name: Its points have their roles' tags
        check: len(vars.wrong) == 0 and len(unit.points) > 0
        inconclusive: none(vars.wrong, .read)
        finding:
          fail: >-
            ${{ take(vars.wrong, 3) | map("Its " + roleWords(.role) + (not .read ? " cannot be read" : len(.clashes) > 0 ? " is wrongly tagged " +
            join(.clashes, ", ") : " lacks the tags " + join(.lacks, ", "))) | join(". ") }}${{ len(vars.wrong) > 3 ? ". In all, " +
            string(len(vars.wrong)) + " of its points are not tagged rightly" : "" }}
          inconclusive: >-
            ${{ len(vars.wrong) == 0 ? "The site file binds none of its points, so nothing was tagged" : "The tags of its " + join(map(vars.wrong,
            roleWords(.role)), ", ") + " could not be read" }}
        evidence:
          expected: Each is exactly one of sensor, cmd and sp, and has its role's tags
          tagged: ${{ len(unit.points) - len(vars.wrong) }} of ${{ len(unit.points) }}
          wrong: >-
            ${{ map(vars.wrong, roleWords(.role) + (not .read ? " cannot be read" : len(.clashes) > 0 ? " is tagged " + join(.clashes, ", ")
            : " lacks " + join(.lacks, ", "))) }}
          cause: A tag that it had contradicts its role, or a rule would also have matched another component
          action: Correct these in Workbench
          trade: Controls
    outputs:
      right: ${{ len(unit.points) - len(vars.wrong) }}
      unbound: ${{ steps.all.result.unbound }}
outputs:
  bound: ${{ sum(steps.scope.result.equipment, len(.points)) }}
  tagged_before: ${{ sum(steps.before.result, .right) }}
  tagged_after: ${{ sum(steps.after.result, .right) }}
  unresolved: ${{ flatten(map(steps.after.result, .unbound)) }}
