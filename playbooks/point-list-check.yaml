version: 1
name: point-list-check
description: >-
  Compare the station with a point list and a box schedule, row by row, and look for swapped limits and points mapped twice.
  It writes nothing.
inputs:
  points:
    description: A point list, as a CSV or XLSX file
    format: table
    default: []
    items:
      required: [equipment, point]
      properties:
        equipment: {type: string, examples: [tag, device, controller, box]}
        point: {type: string, examples: [point name, name, object name]}
        type: {type: string, examples: [point type, object type, io, i/o]}
        unit: {type: string, examples: [units, engineering units]}
        row: {type: integer}
  schedule:
    description: A box schedule with design values, as a CSV or XLSX file
    format: table
    default: []
    items:
      required: [equipment]
      properties:
        equipment: {type: string, examples: [tag, box, unit no, mark]}
        max_flow: {type: number, title: Max airflow (cfm), examples: [max, max cfm, cooling max, maximum]}
        min_flow: {type: number, title: Min airflow (cfm), examples: [min, min cfm, cooling min, minimum]}
        heating_flow: {type: number, title: Heating airflow (cfm), examples: [htg, htg cfm, heating, heating cfm]}
        cooling: {type: number, title: Cooling setpoint (°F), examples: [clg sp]}
        heat: {type: number, title: Heating setpoint (°F), examples: [htg sp]}
        row: {type: integer}
  equipment: {type: array, items: {type: string}, format: equipment, among: [devices], default: [], description: Only this equipment; all if empty}
  skip: {type: array, items: {type: string}, format: equipment, among: [devices], default: [], description: Equipment to leave out}
  ahu: {type: string, format: equipment, among: [ahus, devices], default: "", description: Only this air handler and its boxes}
  flow_percent: {type: number, minimum: 0, default: 2, description: "How far a flow may be from the schedule, %"}
  flow_cfm: {type: number, minimum: 0, default: 5, description: "The same in cfm; the larger counts"}
  temperature_degF: {type: number, minimum: 0, default: 0.5, description: "How far a setpoint may be from the schedule, °F"}
  deadband_degF: {type: number, minimum: 0, default: 4.5, description: "The least gap between the heating and cooling setpoints, °F"}
steps:
  - id: survey
    use: parts/survey
    with:
      equipment: ${{ inputs.equipment }}
      skip: ${{ inputs.skip }}
      ahu: ${{ inputs.ahu }}
  - let:
      listed: ${{ groupBy(inputs.points, nameKey(.equipment)) }}
      scheduled: ${{ groupBy(inputs.schedule, nameKey(.equipment)) }}
      # Every box has these limits, so a schedule that gives one for some boxes owes it for all.
      usual: '${{ filter(["max_flow", "min_flow"], let field = #; any(inputs.schedule, field in #)) }}'
      present: ${{ groupBy(concat(map(steps.survey.result.equipment, .name), keys(site.equipment ?? {})), nameKey(#)) }}
      # How a station's type name begins, for each way that a list may spell it.
      types:
        NumericPoint: [ai, analoginput, analogueinput, numericpoint]
        NumericWritable: [ao, analogoutput, analogueoutput, numericwritable]
        Numeric: [av, analogvalue, analoguevalue]
        BooleanPoint: [bi, di, binaryinput, digitalinput, booleanpoint]
        BooleanWritable: [bo, do, binaryoutput, digitaloutput, booleanwritable]
        Boolean: [bv, dv, binaryvalue]
        EnumPoint: [mi, msi, multistateinput, enumpoint]
        EnumWritable: [mo, mso, multistateoutput, enumwritable]
        Enum: [mv, msv, multistatevalue]
      design: {max_flow: max_flow_sp, min_flow: min_flow_sp, heating_flow: heating_flow_sp, cooling: cooling_sp, heat: heating_sp}
      words: {max_flow: maximum airflow, min_flow: minimum airflow, heating_flow: heating airflow, cooling: cooling setpoint, heat: heating setpoint}
      # What a list may give in its column of units for a point that has none.
      states: >-
        (?i)\b(on|off|open|closed?|start|stop|run|(un)?occ(upied)?|alarm|normal|(en|dis)abled?|true|false|yes|no|dirty|clean|(in)?active|none|unitless|binary|bool(ean)?|digital|enum|(multi)?states?|status|mode|0 ?[/-] ?1|1 ?/ ?0)\b
      examined: ${{ groupBy(steps.survey.result.equipment, nameKey(.name)) }}
      compared: ${{ count(concat(inputs.points, inputs.schedule), nameKey(.equipment) in vars.examined or nameKey(.equipment) not in vars.present) }}
  - name: There is a list to compare the station with
    if: vars.compared == 0
    check: vars.compared > 0
    inconclusive: true
    finding:
      inconclusive: >-
        Nothing was compared, since ${{ len(inputs.points) + len(inputs.schedule) == 0 ? "no point list or box schedule was given"
        : "no row is for the equipment that was chosen" }}. Only the station's own limits and mappings were checked
    evidence:
      expected: A point list or a box schedule with rows for this equipment
      action: Give a file as the input points or schedule
  - id: absent
    for_each: concat(inputs.points, inputs.schedule) | filter(nameKey(.equipment) not in vars.present) | groupBy(.equipment) | values()
    as: rows
    key: rows[0].equipment
    steps:
      - name: It is in the station
        check: nameKey(rows[0].equipment) in vars.present
        inconclusive: len(inputs.equipment) > 0
        finding:
          fail: ${{ rows[0].equipment }} is listed, but the station has no equipment of that name
          inconclusive: ${{ rows[0].equipment }} is listed, but was not found in the part of the station that was searched
        evidence:
          expected: Equipment of that name
          rows: '${{ map(rows, #?.row) }}'
          trade: Controls
          action: Add the equipment to the station, or correct its name in the list

  - id: equipment
    for_each: steps.survey.result.equipment
    as: each
    key: each.name
    steps:
      - id: read
        record: outputs
        steps:
          - id: points
            for_each: each.things
            as: p
            key: p.ord
            steps:
              - id: point
                call: nmcp.component.read
                with:
                  ord: ${{ p.ord }}
                on_error: continue
              - id: proxy
                call: nmcp.component.read
                with:
                  ord: ${{ p.ord }}/proxyExt
                on_error: continue
              # Nothing polls most of a box's settings.
              - id: afresh
                if: >-
                  any(values(vars.design), (site.equipment[each.name].points[#] ?? "") == p.ord)
                  and (lower(steps.proxy.result.summary.readStatus ?? "") == "unsubscribed" or not (point(steps.point.result.summary.out).good ?? false))
                use: parts/afresh
                with:
                  ord: ${{ p.ord }}
              - let:
                  unit: ${{ facets(steps.point.result.summary.facets ?? "").units ?? "" }}
            outputs:
              ord: ${{ p.ord }}
              name: ${{ p.displayName }}
              type: ${{ p.type }}
              read: ${{ steps.point.status == "done" }}
              unit: ${{ unit(vars.unit) ?? vars.unit }}
              value: '${{ number(steps.afresh.status == "done" ? steps.afresh.result.raw : steps.point.result.summary.out) ?? nil }}'
              object: ${{ steps.proxy.result.summary.objectId ?? "" }}
              object_known: ${{ steps.proxy.status == "done" or steps.proxy.error contains "ORD not found" }}
        outputs:
          points: ${{ steps.points.result }}
      - let:
          points: ${{ steps.read.result.points }}
          rows: ${{ vars.listed[nameKey(each.name)] ?? [] }}
          # The settings that a schedule gives, in cfm and °F.
          set: >-
            ${{ toPairs(vars.design) | map(let ord = site.equipment[each.name].points[#[1]] ?? ""; let p = find(vars.points, .ord == ord);
            [#[0], round(convert(p.value, p.unit, #[0] endsWith "flow" ? "cfm" : "°F"), 1) ?? nil]) | filter(#[1] != nil) | fromPairs() }}
          twice: ${{ vars.points | filter(.object != "") | groupBy(.object) | values() | filter(len(#) > 1) | map(join(map(#, .name), " and ")) }}
      - id: listed
        for_each: vars.rows
        as: row
        key: string(row?.row ?? "") + " " + row.point
        steps:
          - let:
              like: ${{ filter(vars.points, nameKey(.name) == nameKey(row.point)) }}
              type: ${{ find(keys(vars.types), nameKey(row.type) in vars.types[#]) ?? "" }}
              unit: '${{ unit(row.unit) ?? ((row?.unit ?? "") contains "%" ? "%" : row?.unit ?? "") }}'
              # "On/Off" and its like name a point's states. They suit any point that has no unit.
              names_states: >-
                ${{ (vars.like[0].unit == "" and (unit(vars.unit) ?? "") == ""
                and (vars.unit matches vars.states or not (vars.like[0].type startsWith "Numeric") and vars.unit matches "[/,;|=-]")) ?? false }}
              finding: >-
                ${{ len(vars.like) == 0 ? "missing" : len(vars.like) > 1 ? "ambiguous"
                : "type" in row and vars.type == "" ? "type not understood; write AI, AO, AV, BI, BO, BV or MSV"
                : not (vars.like[0].type startsWith vars.type) ? "different type"
                : not vars.like[0].read ? "unread"
                : vars.unit != "" and not vars.names_states and nameKey(vars.like[0].unit) != nameKey(vars.unit) ? "different unit" : "matched" }}
          - name: Each point is as listed
            check: vars.finding == "matched"
            inconclusive: vars.finding matches "^(unread|type not)" or vars.finding == "missing" and not each.complete
            finding:
              fail: >-
                ${{ row.point }} ${{ vars.finding == "missing" ? "is listed, but missing from the station" : vars.finding == "ambiguous" ? "matches
                " + string(len(vars.like)) + " points in the station: " + join(map(vars.like, .name), ", ") : vars.finding == "different type" ? "is
                a " + vars.like[0].type + " in the station, but is listed as " + row.type : (vars.like[0].unit == "" ? "has no unit" : "is in " +
                vars.like[0].unit) + " in the station, but is listed in " + vars.unit }}
              inconclusive: >-
                ${{ row.point }} ${{ vars.finding == "missing" ? "was not found, but the station did not list all of this equipment's points" :
                vars.finding == "unread" ? "could not be read, so its unit was not compared" : "is listed with the type " + row.type + ", which is
                not understood. Write AI, AO, AV, BI, BO, BV or MSV" }}
            evidence:
              expected: One point of the listed name, type and unit
              source: The point list
              point: ${{ row.point }}
              row: ${{ row.row }}
              finding: ${{ vars.finding }}
              station: '${{ map(vars.like, trim(.name + ": " + .type + " " + .unit)) }}'
              trade: Controls
              action: '${{ vars.finding == "missing" ? "Add the point to the station, or take it off the list" : "Correct the point in the station, or its row in the list" }}'
        outputs:
          row: '${{ merge(row, {result: vars.finding, ord: vars.like[0].ord ?? ""}) }}'
      - id: blanks
        for_each: >-
          map(vars.scheduled[nameKey(each.name)] ?? [], let row = #; {row: row?.row, lacks: none(keys(vars.design), (#) in row)
          ? ["any design value"] : filter(vars.usual, (#) not in row)}) | filter(len(.lacks) > 0)
        as: blank
        steps:
          - name: Its row of the schedule gives its design values
            check: len(blank.lacks) == 0
            inconclusive: true
            finding:
              inconclusive: >-
                Its row of the schedule does not give ${{ join(map(blank.lacks, ("its " + vars.words[#]) ?? #), " or ") }}, so that was not compared
            evidence:
              expected: A number in each column
              row: ${{ blank.row }}
              lacks: ${{ blank.lacks }}
              action: Fill the row in, or name the columns with --column
      - id: scheduled
        for_each: >-
          map(vars.scheduled[nameKey(each.name)] ?? [], let row = #; keys(vars.design) | filter((#) in row)
          | map(({row: row?.row, field: #, value: row[#]}))) | flatten()
        as: cell
        key: string(cell.row ?? "") + " " + cell.field
        steps:
          - let:
              is_flow: ${{ cell.field endsWith "flow" }}
              unit: '${{ vars.is_flow ? "cfm" : "°F" }}'
              tolerance: '${{ vars.is_flow ? max(cell.value * inputs.flow_percent / 100, inputs.flow_cfm) : inputs.temperature_degF }}'
          - name: Its ${{ vars.words[cell.field] }} is as scheduled
            check: abs(vars.set[cell.field] - cell.value) <= vars.tolerance
            finding:
              fail: >-
                Its ${{ vars.words[cell.field] }} is ${{ vars.set[cell.field] }} ${{ vars.unit }} in the station, but ${{ round(cell.value, 1) }}
                ${{ vars.unit }} in the schedule
              inconclusive: >-
                Its ${{ vars.words[cell.field] }} was not compared, since ${{ vars.design[cell.field] in (site.equipment[each.name].points ?? {}) ?
                "the station gave no usable value or unit" : "the site file has no point for it" }}
            evidence:
              expected: The scheduled ${{ round(cell.value, 1) }} ± ${{ round(vars.tolerance, 1) }} ${{ vars.unit }}
              source: The box schedule
              row: ${{ cell.row }}
              station: ${{ vars.set[cell.field] }} ${{ vars.unit }}
              trade: Balancing
              action: Enter the scheduled value in the controller, or have the schedule revised
      - name: Its minimum flow is not above its maximum
        if: '"min_flow_sp" in (site.equipment[each.name].points ?? {}) and "max_flow_sp" in (site.equipment[each.name].points ?? {})'
        check: vars.set.min_flow <= vars.set.max_flow
        finding:
          fail: Its minimum airflow of ${{ vars.set.min_flow }} cfm is above its maximum of ${{ vars.set.max_flow }} cfm
          inconclusive: Its minimum or maximum airflow could not be read
        evidence:
          expected: A minimum airflow that is no higher than the maximum
          minimum: ${{ vars.set.min_flow }} cfm
          maximum: ${{ vars.set.max_flow }} cfm
          cause: The limits were entered the wrong way round
          trade: Balancing
          action: Enter the design minimum and maximum in the controller
      - name: Its heating and cooling setpoints are apart
        if: '"heating_sp" in (site.equipment[each.name].points ?? {}) and "cooling_sp" in (site.equipment[each.name].points ?? {})'
        check: vars.set.cooling - vars.set.heat >= inputs.deadband_degF
        marginal: vars.set.cooling > vars.set.heat
        finding:
          fail: Its heating setpoint of ${{ vars.set.heat }} °F is not below its cooling setpoint of ${{ vars.set.cooling }} °F
          marginal: >-
            Its heating and cooling setpoints, ${{ vars.set.heat }} and ${{ vars.set.cooling }} °F, are only ${{ round(vars.set.cooling -
            vars.set.heat, 1) }} °F apart
          inconclusive: Its heating or cooling setpoint could not be read
        evidence:
          expected: At least ${{ inputs.deadband_degF }} °F between them
          source: ConStrain's 5 °F, at second hand, less rounding
          gap: ${{ round(vars.set.cooling - vars.set.heat, 1) }} °F
          trade: Controls
          action: Move the setpoints at least ${{ inputs.deadband_degF }} °F apart
      - name: No object is mapped twice
        check: len(vars.twice) == 0 and each.complete and all(vars.points, .object_known)
        inconclusive: len(vars.twice) == 0
        marginal: true
        finding:
          marginal: ${{ join(map(vars.twice, (#) + " are mapped to the same object in the controller"), ". ") }}
          inconclusive: Some of its points could not be found or read, so an object that is mapped twice would not show
        evidence:
          expected: One point for each of the controller's objects
          shared: ${{ vars.twice }}
          trade: Controls
          action: Map each point to its own object, or delete the copy
    outputs:
      rows: ${{ map(steps.listed.result, .row) }}
      unlisted: >-
        ${{ len(inputs.points) == 0 ? [] : vars.points | filter(let p = #; none(vars.rows, nameKey(.point) == nameKey(p.name)))
        | map(each.name + "/" + .name) }}
outputs:
  rows: >-
    ${{ concat(flatten(map(steps.equipment.result, .rows)), inputs.points | filter(nameKey(.equipment) not in vars.present)
    | map(merge(#, {result: "missing", ord: ""}))) | sortBy(#?.row ?? 0) }}
  unlisted: ${{ flatten(map(steps.equipment.result, .unlisted)) }}
