version: 1
name: parts/choose
description: >-
  Choose the equipment for an active test, before anything is written. What cannot be tested gets a verdict that says why.
  Each one chosen is most of its site entry, with its `guards` and with `reads`, the points that the test may sample.
inputs:
  from: {type: array, description: "site.boxes, site.ahus or both"}
  equipment: {type: array, items: {type: string}, default: [], description: Only these; all if empty}
  skip: {type: array, items: {type: string}, default: [], description: Not these}
  ahu: {type: string, default: "", description: Only this air handler and what it feeds}
  unsuited: {type: object, default: {}, description: "By name, why the test does not suit that equipment"}
  design: {type: array, items: {type: string}, default: [], description: "Design values that a box must have, besides its ahu, heat, fan and airflow's unit"}
  writes: {type: array, items: {type: string}, default: [], description: Roles that must be writable}
  scales: {type: boolean, default: false, description: "The test writes every position through fromPercent, so a command may have any range"}
  needs: {type: array, items: {type: string}, default: [], description: "Sensors that must be bound and fresh: its own, its air handler's or a plant's"}
  free: {type: array, items: {type: string}, default: [], description: "Further roles that, where bound, nobody may have overridden"}
  reads: {type: array, items: {type: string}, default: [], description: "Further roles that the test samples, where bound"}
  guards: {type: array, default: [], description: "The test's own guards; see parts/standard-guards"}
  limits: {type: object, default: {}, description: Other limits for the standard guards}
  waive: {type: array, items: {type: string}, default: [], description: Roles whose guard is left out}
  parallel: {type: integer, minimum: 1, default: 1, description: The most under test at once}
  parallel_percent: {type: number, default: 100, description: "The same, as a percentage of an air handler's boxes"}
steps:
  - let:
      names: ${{ groupBy(inputs.from, .name) }}
      strangers: >-
        ${{ concat(filter(inputs.equipment, # not in vars.names), filter(inputs.skip, # not in site.equipment),
        filter([inputs.ahu], # != "" and # not in map(site.ahus, .name))) }}
      wanted: >-
        ${{ filter(inputs.from, (len(inputs.equipment) == 0 or .name in inputs.equipment)
        and inputs.ahu in ["", .name, #?.ahu]) }}
      roles: ${{ concat(inputs.writes, inputs.needs, inputs.free, inputs.reads) | uniq() }}
  - name: Every name is in the site file
    require: len(vars.strangers) == 0
    else: inconclusive
    finding: Nothing was tested, since the site file has no ${{ join(vars.strangers, " or ") }} of the kind that this test is for
  - name: There is equipment to test
    require: len(vars.wanted) > 0
    else: inconclusive
    finding: No equipment in the site file fits this test and the inputs equipment and ahu

  # An air handler's sensors are asked about once, for all of its boxes.
  - id: shared
    use: parts/fresh
    with:
      points: >-
        ${{ let roles = concat(vars.roles, ["fan_status", "smoke_alarm", "freeze_alarm", "mixed_temp", "supply_temp", "duct_static"]);
        vars.wanted | filter(.name not in inputs.skip and not .protected) | map(#?.ahu) | uniq() | filter(# != nil) | map(site.equipment[#].points ?? {})
        | map(toPairs(#) | filter(#[0] in roles and #[0] not in inputs.waive) | map(({role: #[0], ord: #[1]}))) | flatten() }}
  - id: ready
    for_each: vars.wanted
    as: unit
    key: unit.name
    steps:
      - name: It is in scope
        require: unit.name not in inputs.skip
        else: skipped
        finding: Left out, as asked
        reason: The input skip names it
      - name: It is not protected
        require: not unit.protected
        else: skipped
        finding: Not tested, since the site file marks it as protected
        reason: The site file marks it as protected
      - name: The test suits it
        require: unit.name not in inputs.unsuited
        else: skipped
        finding: ${{ inputs.unsuited[unit.name] }}
      - let:
          untold: >-
            ${{ len(inputs.design) == 0 ? [] : concat(filter(["ahu", "heat", "fan"], (get(unit, #) ?? "unknown") == "unknown"),
            filter(inputs.design, # not in unit.design), "airflow" in unit.units ? [] : ["airflow with a unit"]) }}
      - name: The site file describes it
        require: len(vars.untold) == 0
        else: inconclusive
        finding: >-
          The site file does not give its ${{ join(map(vars.untold, roleWords(#)), ", ") }}. If its controller was down when the site
          was discovered, discover it again; otherwise fill that in
      - let:
          family: >-
            ${{ [unit?.chilled_water_plant, unit?.hot_water_plant, unit?.ahu, unit.name]
            | filter(# != nil) | uniq() | map(site.equipment[#]) }}
          reads: >-
            ${{ reduce(vars.family, let owner = #; merge(#acc, fromPairs(map(keys(owner.points), [#,
            {role: #, ord: owner.points[#], unit: get(owner.units, #), active: get(owner.active, #),
            range: inputs.scales ? (owner.ranges[#] ?? omit) : omit}]))), {}) }}
          writable: '${{ inputs.scales ? fromPairs(map(keys(unit.restore), [#, unit.points[#]])) : unit.writable }}'
          # Every position has a range here, so that a test need not ask whether it does.
          ranges: >-
            ${{ keys(unit.points) | filter(site.roles[#].quantity == "percent")
            | map([#, unit.ranges[#] ?? {low: 0, high: 100}]) | fromPairs() }}
          lacks: '${{ concat(filter(inputs.writes, # not in vars.writable), filter(inputs.needs, # not in vars.reads)) }}'
      - name: It has the points that the test needs
        require: len(vars.lacks) == 0
        else: skipped
        finding: Not tested, since the site file gives it no usable ${{ join(map(vars.lacks, roleWords(#)), ", ") }}
        reason: The site file gives it no usable ${{ join(vars.lacks, ", ") }}
      - id: commands
        for_each: 'concat(inputs.writes, inputs.free) | uniq() | filter(# in unit.points)'
        as: role
        steps:
          - id: levels
            call: nmcp.component.read
            with:
              ord: ${{ unit.points[role] }}
            on_error: continue
          - name: Its priority levels can be read
            require: steps.levels.status == "done"
            else: inconclusive
            finding: It is not known whether someone has its ${{ roleWords(role) }} overridden. ${{ steps.levels.error }}
            ends: ready
          - name: Nobody else has it overridden
            if: steps.levels.result.type endsWith "Writable"
            require: none(1..8, point(steps.levels.result.summary["in" + string(#)]).value != nil)
            else: skipped
            finding: Someone has its ${{ roleWords(role) }} overridden, and it was left alone
            ends: ready
      - id: safety
        use: parts/standard-guards
        with:
          of: ${{ unit.name }}
          reads: ${{ vars.reads }}
          limits: ${{ inputs.limits }}
          waive: ${{ inputs.waive }}
          also: ${{ inputs.guards }}
      - name: Every guard has its point
        require: len(steps.safety.result.unbound) == 0
        else: inconclusive
        finding: >-
          The site file gives no point, or no unit, for its ${{ join(map(steps.safety.result.unbound, roleWords(split(#, " ")[0])), ", ") }}
          (${{ join(steps.safety.result.unbound, ", ") }}). Bind it, or do without
          that guard through `nmcp site review` or the input waive
      - id: polled
        use: parts/fresh
        with:
          points: ${{ concat(filter(values(vars.reads), .role in vars.roles), filter(steps.safety.result.guards, .role not in vars.roles)) }}
          known: ${{ steps.shared.result.proxies }}
      - let:
          # A command may be polled slowly, but it has to be read. A guard has to be current in every round.
          old: >-
            ${{ filter(steps.polled.result.old, # in inputs.needs or # in inputs.writes and # in steps.polled.result.refused
            or # in map(steps.safety.result.guards, .role) and # in steps.polled.result.never_current) }}
          guards: '${{ map(steps.safety.result.guards, .role in steps.polled.result.on_request ? merge(#, {unpolled: true}) : #) }}'
      - name: The station keeps its sensors fresh
        require: len(vars.old) == 0
        else: inconclusive
        finding: >-
          The station polls the ${{ map(vars.old, let words = split(#, " "); join(concat([roleWords(words[0])], words[1:]), " "))
          | join(" and the ") }} seldom or never. ${{ steps.polled.result.remedy }}
    outputs:
      unit: >-
        ${{ merge(fromPairs(filter(toPairs(unit), #[0] not in ["points", "histories", "restore", "boxes"])), {guards:
        vars.guards, writable: vars.writable, ranges: inputs.scales ? vars.ranges : unit.ranges,
        reads: steps.polled.result.points | filter(.role in vars.roles) | map([.role, #]) | fromPairs()}) }}

  - let:
      chosen: ${{ map(steps.ready.result, .unit) }}
      ahus: '${{ vars.chosen | map(.kind == "ahu" ? .name : #?.ahu) | uniq() | filter(# != nil) | map(site.equipment[#]) }}'
      sources: >-
        ${{ concat(vars.ahus, site.plants) | map(let owner = #; ["outdoor_temp", "outdoor_humidity", "supply_temp", "duct_static",
        "hot_water_temp", "chilled_water_temp"] | filter(# in owner.points) | map(({ord: owner.points[#],
        role: owner.name + ": " + lower(site.roles[#].description), unit: get(owner.units, #) ?? ""}))) | flatten() }}
  - id: sources
    use: parts/fresh
    with:
      points: ${{ vars.sources }}
      known: ${{ steps.shared.result.proxies }}
  - id: conditions
    use: parts/read
    with:
      points: ${{ steps.sources.result.points }}
  - let:
      parallel: ${{ clamp(floor((min(map(vars.ahus, len(.boxes))) ?? 1) * inputs.parallel_percent / 100), 1, inputs.parallel) }}
      # One search reads the rooms of all the boxes on a trunk, and their guards share it.
      room_searches: >-
        ${{ vars.chosen | filter(.kind == "box" and vars.parallel > 1) | map(let root = .ord[:max(lastIndexOf(.ord, "/"), 0)];
        .guards | filter(.role == "zone_temp" and .ord startsWith root + "/")
        | map(({ord: .ord, search: {root: root, name: slotUnescape(last(split(.ord, "/")))}}))) | flatten()
        | groupBy(.search.root + "/" + .search.name) | values() | filter(1 < len(#) and len(#) <= 100) | flatten() | map([.ord, .search]) | fromPairs() }}
outputs:
  equipment: >-
    ${{ map(vars.chosen, merge(#, {guards: map(.guards, .ord in vars.room_searches ? merge(#, {search: vars.room_searches[.ord]}) : #)})) }}
  parallel: ${{ vars.parallel }}
  conditions: >-
    ${{ vars.sources | map([.role, (string(steps.conditions.result.values[.role]) + " " + .unit) ?? "could not be read"])
    | fromPairs() }}
