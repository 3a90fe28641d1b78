version: 1
name: zone-review
description: Rank the rooms by a week of history for comfort, starved boxes, stuck or leaking valves, dead sensors and hunting. It writes nothing.
inputs:
  equipment: {type: array, items: {type: string}, format: equipment, among: [zones], default: [], description: Only this equipment; all if empty}
  skip: {type: array, items: {type: string}, format: equipment, default: [], description: Equipment to leave out}
  ahu: {type: string, format: equipment, among: [ahus], default: "", description: Only this air handler and its boxes}
  days: {type: integer, minimum: 1, maximum: 60, default: 7, description: How many days of history to review}
  until:
    type: string
    format: date-or-time
    default: ""
    description: "When the period ends, as 9 March 2026 (the start of that day) or 2026-03-09 17:00, in the site's zone; if empty, now or the end of the trend files"
  min_coverage: {type: number, minimum: 1, maximum: 100, default: 80, description: "The share of that time which needs data, in percent"}
  max_gap: {type: string, format: duration, default: 15m, description: A silence between two records that is always believed. Longer ones are judged by how each history records}
  start_minutes: {type: integer, minimum: 0, default: 30, description: Left out after each start of the fan or of occupancy}
  comfort_band: {type: number, minimum: 0, default: 2, description: "How far a room may be outside its setpoints, in °F"}
  max_uncomfortable: {type: number, minimum: 0, default: 10, description: "The share of occupied time that it may be further out, in percent"}
  min_flow: {type: number, minimum: 0, default: 70, description: "Airflow below this share of its setpoint is low, in percent"}
  low_flow_minutes: {type: number, minimum: 0, default: 5, description: How long airflow may stay low}
  wide_open: {type: number, minimum: 0, default: 95, description: "A damper above this is wide open, in percent"}
  max_wide_open: {type: number, minimum: 0, default: 70, description: "The share of occupied time that it may be, in percent"}
  fault_minutes: {type: integer, minimum: 5, default: 60, description: "How long a fault of a coil, or excess airflow, must last"}
  idle_change: {type: number, minimum: 0, default: 10, description: "How much a coil whose valve is shut may change the air, in °F"}
  working_change: {type: number, minimum: 0, default: 5, description: "How much a coil at full output must change it, in °F"}
  flat_band: {type: number, minimum: 0, default: 0.05, description: "A temperature that stays within this is flat, in °F"}
  flat_hours: {type: integer, minimum: 1, default: 24, description: How long it may stay flat}
  hunting_travel: {type: number, minimum: 0, default: 500, description: Points of travel in an hour from which a valve hunts}
  hunting_span: {type: number, minimum: 0, default: 20, description: The span in points that it must also cover}
  hunting_reversals: {type: integer, minimum: 0, default: 4, description: The reversals that it must also make}
steps:
  - id: scope
    use: parts/narrow
    with:
      from: ${{ site.zones }}
      equipment: ${{ inputs.equipment }}
      skip: ${{ inputs.skip }}
      ahu: ${{ inputs.ahu }}
  - id: period
    use: parts/period
    with:
      until: ${{ inputs.until }}
      days: ${{ inputs.days }}
  - let:
      from: ${{ steps.period.result.from }}
      to: ${{ steps.period.result.to }}
      start: ${{ date(vars.from).UnixMilli() }}
      slots: ${{ 0..288 * inputs.days - 1 }}
      boxes: ${{ filter(steps.scope.result.equipment, .kind == "box") }}
      # A box with no known air handler may be fed by any.
      feeding: '${{ all(vars.boxes, "ahu" in #) ? uniq(map(vars.boxes, #?.ahu)) : map(site.ahus, .name) }}'
  - id: ahus
    record: outputs
    steps:
      - id: each
        for_each: vars.feeding
        as: name
        steps:
          - id: trends
            use: parts/trends
            with:
              equipment: ${{ site.equipment[name] }}
              roles: [fan_status, fan_cmd, fan_speed_cmd, duct_static, occupied_cmd, supply_temp]
              from: ${{ vars.from }}
              to: ${{ vars.to }}
              max_gap: ${{ inputs.max_gap }}
          - id: fan
            use: parts/running
            with:
              rows: ${{ toRows(steps.trends.result.values) }}
        outputs:
          name: ${{ name }}
          running: ${{ steps.fan.result.running }}
          known: '${{ 100 * count(steps.fan.result.running, # != nil) >= inputs.min_coverage * len(vars.slots) }}'
          occupied: '${{ "occupied_cmd" in site.equipment[name].histories ? steps.trends.result.values.occupied_cmd : nil }}'
          supply: ${{ steps.trends.result.values.supply_temp ?? [] }}
      - let:
          known: ${{ filter(steps.each.result, .known) }}
    outputs:
      by_name: '${{ fromPairs(map(steps.each.result, [.name, #])) }}'
      # Whether every air handler was serving. Only then is it sure that a box with none named had air.
      all_serving: >-
        ${{ len(vars.known) == 0 or len(vars.known) < len(site.ahus) ? nil : map(vars.slots, let i = #;
        all(vars.known, .running[i] and (.occupied == nil or .occupied[i])) ?? nil) }}
  - id: boxes
    for_each: steps.scope.result.equipment
    as: box
    key: box.name
    steps:
      - id: week
        record: outputs
        steps:
          - id: trends
            use: parts/trends
            with:
              equipment: ${{ box }}
              roles: [zone_temp, zone_sp, cooling_sp, heating_sp, effective_cooling_sp, effective_heating_sp, occupancy_mode, airflow, airflow_sp,
                damper_cmd, reheat_cmd, discharge_temp, supply_temp, fan_status, fan_cmd, fan_speed_cmd, cooling_valve_cmd, heating_valve_cmd,
                compressor_cmd]
              from: ${{ vars.from }}
              to: ${{ vars.to }}
              max_gap: ${{ inputs.max_gap }}
              flat_band: ${{ inputs.flat_band }}
              flat_hours: ${{ inputs.flat_hours }}
              running: ${{ steps.ahus.result.by_name[box.ahu].running ?? [] }}
          - let:
              trends: ${{ steps.trends.result }}
              is_box: ${{ box.kind == "box" }}
              ahu: ${{ steps.ahus.result.by_name[box.ahu] ?? nil }}
              # A coil's entering air is the air handler's supply for a box, and the room's air for a unit with a fan of its own.
              all: >-
                ${{ toRows(merge(vars.trends.values, {at: map(vars.slots, vars.start + 300000 * #),
                entering: (vars.is_box ? vars.ahu.supply : vars.trends.values.zone_temp) ?? []})) }}
          - id: fan
            use: parts/running
            with:
              rows: '${{ vars.is_box ? [] : vars.all }}'
          - let:
              enough: ${{ inputs.min_coverage * len(vars.slots) / 100 }}
              own_occupancy: '${{ let list = vars.trends.values.occupancy_mode ?? []; count(list, # != nil) >= vars.enough ? list : nil }}'
              peak: '${{ max(0, vars.all | map(#?.airflow_sp ?? #?.airflow) | filter(# != nil)) }}'
              # For every five minutes, whether the unit had air. This is null if no fan's history tells.
              fan: >-
                ${{ not vars.is_box ? (count(steps.fan.result.running, # != nil) >= vars.enough ? steps.fan.result.running : nil)
                : vars.ahu != nil ? (vars.ahu.known ? vars.ahu.running : nil) : steps.ahus.result.all_serving }}
              # Failing that, a box had air at least when its own airflow showed some.
              air: ${{ vars.fan ?? map(vars.all, (.airflow > vars.peak / 10) ?? nil) }}
              occupancy: ${{ vars.own_occupancy ?? vars.ahu?.occupied }}
              # A unit's own fan may cycle while the room is in use, and a box is not to blame while its air handler is off.
              in_use: >-
                ${{ vars.occupancy == nil ? vars.air
                : vars.fan == nil or not vars.is_box ? vars.occupancy
                : map(vars.air, ((#) and vars.occupancy[#index]) ?? nil) }}
              coverage: '${{ floor(100 * count(vars.in_use, # != nil) / len(vars.slots)) }}'
              interval: ${{ min(60, max(0, map(["airflow", "discharge_temp", "supply_temp"], vars.trends.intervals[#] ?? 0))) }}
              minutes: '${{ inputs.fault_minutes + (vars.interval > 5 ? vars.interval : 0) }}'
              since_change: ${{ unchangedFor(vars.in_use) }}
              counts: '${{ map(vars.in_use, # == true and 5 * vars.since_change[#index] >= max(inputs.start_minutes, vars.interval)) }}'
              # An empty row after each stop keeps one day's episode apart from the next.
              rows: >-
                ${{ vars.slots | filter(vars.counts[#] or # > 0 and vars.counts[# - 1]) | map(not vars.counts[#] ? {} : (let row = vars.all[#];
                merge(row, {blowing: vars.is_box ? (row.airflow > vars.peak / 10) ?? nil : vars.air[#],
                change: ((row.discharge_temp ?? row.supply_temp) - row.entering) ?? nil}))) }}
              # A gap in the setpoint in force is not filled from another setpoint.
              cool: '${{ find(["effective_cooling_sp", "cooling_sp", "zone_sp"], # in box.histories) }}'
              heat: '${{ find(["effective_heating_sp", "heating_sp", "zone_sp"], # in box.histories) }}'
              unheated: ${{ box?.heat == "none" }}
              leaving: '${{ find(["discharge_temp", "supply_temp"], # in box.histories) }}'
              heating: '${{ find(["reheat_cmd", "heating_valve_cmd"], # in box.histories) }}'
              cooling: ${{ "cooling_valve_cmd" in box.histories }}
              # A box's own fan draws in warm air, and outdoor air or other heat changes the air too.
              plain: >-
                ${{ (box?.fan ?? "none") == "none" and box.kind != "rooftop"
                and none(["electric_heat_cmd", "electric_heat_status", "heating_stage_cmd", "compressor_cmd"], # in box.points) }}
              coils: ${{ vars.leaving != nil and (not vars.is_box or "supply_temp" in (site.equipment[box.ahu].histories ?? {})) }}
              coil_needs: '${{ [vars.leaving, vars.is_box ? "entering" : "zone_temp", vars.is_box ? "airflow" : vars.leaving] }}'
              # A shortfall of under a tenth of the box's range is less than a flow sensor can show.
              low: ${{ map(vars.rows, (.airflow < .airflow_sp * inputs.min_flow / 100 and .airflow_sp - .airflow > vars.peak / 10) ?? nil) }}
              starved: '${{ let rows = filter(vars.rows, vars.low[#index] == true and "damper_cmd" in #); 2 * count(rows, .damper_cmd > inputs.wide_open) >= len(rows) }}'
              # Two records in a row are one interval apart.
              low_minutes: ${{ max(1, inputs.low_flow_minutes) + max(5, vars.interval) }}
              # With no fan's history, a box without air may have had its air handler off, though hardly for most of its occupied time.
              shortfall: ${{ episodes(vars.low, ceil(vars.low_minutes / 5)) }}
              had_air: ${{ vars.fan != nil or vars.occupancy != nil and (vars.shortfall.lasting == 0 or 2 * vars.shortfall.lasting > vars.shortfall.known) }}
              # A setpoint of zero is met by any airflow.
              unasked: '${{ let rows = filter(vars.rows, "airflow_sp" in #); len(rows) > 0 and count(rows, .airflow_sp <= 0) > 0.95 * len(rows) }}'
              # For each row, a rule's faults say whether it is broken, or are null where it does not apply or data is missing.
              rules:
                - id: comfort
                  name: The room is comfortable
                  finding: The room was over ${{ inputs.comfort_band }} °F outside its setpoints
                  expected: Over ${{ inputs.comfort_band }} °F outside its setpoints for at most ${{ inputs.max_uncomfortable }}% of occupied time
                  needs: '${{ uniq(["zone_temp", vars.cool ?? "cooling_sp", vars.heat ?? (vars.unheated ? "zone_temp" : "heating_sp")]) }}'
                  faults: >-
                    ${{ map(vars.rows, (max([(.zone_temp - #[vars.cool]) ?? nil, (#[vars.heat] - .zone_temp) ?? nil] | filter(# != nil)) > inputs.comfort_band) ?? nil) }}
                  max_percent: ${{ inputs.max_uncomfortable }}
                  follows: [airflow, excess, damper, heating_leak, heating, cooling_leak, cooling, compressor]
                  cause: More load than the unit can meet, supply air or water at the wrong temperature, or a sensor in a poor place
                  action: Compare the room sensor with a meter, and the unit's design values with the room's load
                - id: airflow
                  name: The box is asked for air
                  finding: The airflow setpoint was zero while the room was in use
                  applies: ${{ vars.is_box and vars.unasked }}
                  expected: A flow setpoint above zero for at least 5% of occupied time
                  needs: [airflow_sp]
                  faults: ${{ map(vars.rows, (.airflow_sp <= 0) ?? nil) }}
                  max_percent: 95
                  cause: The box is shut off or held unoccupied, its flow limits are zero, or the site file binds the wrong setpoint
                  action: Look at its mode and its flow limits, and run override-audit on it
                - id: airflow
                  name: Airflow meets its setpoint
                  finding: The airflow was under ${{ inputs.min_flow }}% of its setpoint
                  applies: ${{ vars.is_box and not vars.unasked }}
                  expected: Never under ${{ inputs.min_flow }}% of it for ${{ inputs.low_flow_minutes }} minutes
                  source: ASHRAE Guideline 36, at second hand
                  needs: [airflow, airflow_sp]
                  doubt: >-
                    ${{ vars.had_air ? nil
                    : {why: "It is not known when its air handler ran", action: "Name its ahu in the site file, and trend that fan's status"} }}
                  faults: '${{ map(vars.low, vars.had_air or vars.rows[#index]?.blowing == true ? # : nil) }}'
                  minutes: ${{ vars.low_minutes }}
                  marginal_minutes: 30
                  cause: >-
                    ${{ vars.starved ? "The box is starved: a restricted duct, a stuck damper, a failed flow sensor or too little static pressure"
                    : "The damper is not being opened: an override, a limit or a slow loop" }}
                  action: >-
                    ${{ vars.starved ? "Look at the duct, the damper and the flow sensor's tubes, and run vav-airflow on it"
                    : "Run override-audit on it, and then tune its flow loop" }}
                - id: excess
                  name: The damper can close
                  finding: The airflow was far above its setpoint
                  applies: '${{ vars.is_box and all(["airflow", "airflow_sp", "damper_cmd"], # in box.histories) }}'
                  expected: Never 50% over its flow setpoint for ${{ inputs.fault_minutes }} minutes, or 30% with the damper commanded shut
                  needs: [airflow, airflow_sp, damper_cmd]
                  faults: >-
                    ${{ map(vars.rows, (.damper_cmd <= 5 ? .airflow - .airflow_sp > max(0.3 * .airflow_sp, vars.peak / 10)
                    : .airflow_sp > 0 and .airflow - .airflow_sp > max(0.5 * .airflow_sp, vars.peak / 5)) ?? nil) }}
                  minutes: ${{ vars.minutes }}
                  cause: A damper that is stuck, held open or has slipped on its shaft, or a flow sensor that reads high
                  action: Look at the actuator and the shaft, and run vav-airflow on it
                - id: damper
                  name: The damper has room to open
                  finding: The damper was wide open
                  applies: ${{ vars.is_box }}
                  expected: Above ${{ inputs.wide_open }}% for at most ${{ inputs.max_wide_open }}% of occupied time
                  needs: [damper_cmd]
                  faults: ${{ map(vars.rows, (.damper_cmd > inputs.wide_open) ?? nil) }}
                  max_percent: ${{ inputs.max_wide_open }}
                  follows: [airflow]
                  cause: The box is short of air, by a restricted duct, a stuck damper or too little static pressure
                  action: Look at the duct and the damper, and at the air handler's static setpoint
                - id: heating_leak
                  name: The shut heating valve does not heat
                  finding: The air was heated with the heating valve shut
                  applies: ${{ vars.coils and vars.heating != nil and vars.plain }}
                  expected: The air never gains ${{ inputs.idle_change }} °F for ${{ inputs.fault_minutes }} minutes
                  needs: ${{ uniq(concat(vars.coil_needs, [vars.heating])) }}
                  faults: '${{ map(vars.rows, (.blowing and #[vars.heating] <= 1 ? .change >= inputs.idle_change : nil) ?? nil) }}'
                  minutes: ${{ vars.minutes }}
                  cause: A heating valve that leaks or is stuck open, or a discharge sensor that reads high
                  action: Feel the coil's pipes with its valve shut; vav-reheat tests this on a box
                - id: heating
                  name: The open heating valve heats
                  finding: The air gained under ${{ inputs.working_change }} °F with the heating valve wide open
                  applies: ${{ vars.coils and vars.heating != nil }}
                  expected: The air gains at least ${{ inputs.working_change }} °F
                  needs: ${{ uniq(concat(vars.coil_needs, [vars.heating])) }}
                  faults: '${{ map(vars.rows, (.blowing and #[vars.heating] > inputs.wide_open ? .change < inputs.working_change : nil) ?? nil) }}'
                  minutes: ${{ vars.minutes }}
                  follows: [cooling_leak]
                  cause: A heating valve that is stuck shut, air in the coil, or no hot water
                  action: Check the hot water and the valve's stroke; vav-reheat tests this on a box
                - id: cooling_leak
                  name: The shut cooling valve does not cool
                  finding: The air was cooled with the cooling valve shut
                  applies: ${{ vars.coils and vars.cooling and vars.plain }}
                  expected: The air never loses ${{ inputs.idle_change }} °F for ${{ inputs.fault_minutes }} minutes
                  needs: ${{ uniq(concat(vars.coil_needs, ["cooling_valve_cmd"])) }}
                  faults: '${{ map(vars.rows, (.blowing and .cooling_valve_cmd <= 1 ? .change <= -inputs.idle_change : nil) ?? nil) }}'
                  minutes: ${{ vars.minutes }}
                  cause: A cooling valve that leaks or is stuck open, or a discharge sensor that reads low
                  action: Feel the coil's pipes with its valve shut
                - id: cooling
                  name: The open cooling valve cools
                  finding: The air lost under ${{ inputs.working_change }} °F with the cooling valve wide open
                  applies: ${{ vars.coils and vars.cooling }}
                  expected: The air loses at least ${{ inputs.working_change }} °F
                  needs: ${{ uniq(concat(vars.coil_needs, ["cooling_valve_cmd"])) }}
                  faults: '${{ map(vars.rows, (.blowing and .cooling_valve_cmd > inputs.wide_open ? .change > -inputs.working_change : nil) ?? nil) }}'
                  minutes: ${{ vars.minutes }}
                  follows: [heating_leak]
                  cause: A cooling valve that is stuck shut, a fouled coil, or no chilled water
                  action: Check the chilled water and the valve's stroke
                - id: compressor
                  name: The compressor heats or cools the air
                  finding: The air changed by under ${{ inputs.working_change }} °F with the compressor on
                  applies: ${{ vars.coils and "compressor_cmd" in box.histories }}
                  expected: The air leaves at least ${{ inputs.working_change }} °F from the room's temperature
                  needs: ${{ uniq(concat(vars.coil_needs, ["compressor_cmd"])) }}
                  faults: '${{ map(vars.rows, (.blowing and .compressor_cmd ? abs(.change) < inputs.working_change : nil) ?? nil) }}'
                  minutes: ${{ vars.minutes }}
                  cause: A compressor that is locked out or has failed, or lost refrigerant
                  action: Read the unit's lockout code, and have its refrigerant circuit checked
          - id: judge
            use: parts/judge
            with:
              rules: ${{ vars.rules }}
              rows: ${{ vars.rows }}
              lacks: >-
                ${{ merge(vars.trends.lacks, {
                entering: {why: "Its air handler's supply air temperature has gaps or is faulty", action: "Run ahu-trend-review on the air handler"}}) }}
              sensors: ${{ vars.trends.sensors }}
              flow_unit: '${{ "airflow" in box.units ? "cfm" : "" }}'
              min_coverage: ${{ inputs.min_coverage }}
              covered: ${{ vars.coverage >= inputs.min_coverage and len(vars.rows) > 0 }}
          - let:
              valves: ${{ filter(vars.trends.commands, .role in ["reheat_cmd", "heating_valve_cmd", "cooling_valve_cmd"]) }}
              # Hunting shows only in a history that records each minute, or on change.
              valve_hours: >-
                ${{ vars.valves | filter(vars.trends.intervals[.role] <= 1.25)
                | map(let minutes = resample(.history, vars.from, vars.to, "1m", merge(.line, {steady: true})).values;
                  map(0..24 * inputs.days - 1, ({positions: filter(minutes[60 * #:60 * # + 60], # != nil)})))
                | flatten() | map(.positions) | filter(len(#) >= 48) }}
        outputs:
          findings: ${{ steps.judge.result.findings }}
          coverage: ${{ vars.coverage }}
          hours: '${{ round(count(vars.counts, #) / 12, 1) }}'
          too_coarse: ${{ any(vars.valves, vars.trends.intervals[.role] > 1.25) }}
          valve_hours: ${{ len(vars.valve_hours) }}
          hunting_hours: >-
            ${{ count(vars.valve_hours, spread(#) >= inputs.hunting_span and sum(diffs(#), abs(#)) >= inputs.hunting_travel
            and reversals(#) >= inputs.hunting_reversals) }}
      - let:
          week: ${{ steps.week.result }}
          covered: ${{ vars.week.coverage >= inputs.min_coverage and vars.week.hours > 0 }}
          hunts: ${{ vars.week.hunting_hours > 0 }}
      - name: It is known when the room was in use
        if: not vars.covered
        check: vars.covered
        inconclusive: true
        finding:
          inconclusive: >-
            The room was not judged, since ${{ vars.week.coverage < inputs.min_coverage ? "its histories show whether it was in use for only " +
            string(vars.week.coverage) + "% of the period" : "no history shows it occupied while it had air" }}
        evidence:
          expected: That is known for ${{ inputs.min_coverage }}% of ${{ inputs.days }} days, and it was in use for some of them
          cause: >-
            ${{ vars.week.coverage < inputs.min_coverage ? "The histories of its occupancy and of its fan or air handler are missing or have gaps"
            : "No history shows it occupied while it had air" }}
          action: Set the inputs until and days to a period that the trends cover, or bind and trend its occupancy mode and the fan's status
          coverage_percent: ${{ vars.week.coverage }}
          occupied_hours: ${{ vars.week.hours }}
      - id: findings
        use: parts/findings
        with:
          findings: ${{ vars.week.findings }}
      - name: '${{ box.kind == "box" ? "The reheat valve is steady" : "The valves are steady" }}'
        if: vars.hunts or vars.week.valve_hours >= inputs.min_coverage * 24 * inputs.days / 100
        check: not vars.hunts
        marginal: true
        finding:
          marginal: >-
            ${{ box.kind == "box" ? "The reheat valve" : "A valve" }} hunted in ${{ vars.week.hunting_hours }} of ${{ vars.week.valve_hours }} hours
        evidence:
          expected: Under ${{ inputs.hunting_travel }} points of travel in each hour of one-minute history
          source: open-fdd, at second hand
          cause: A loop with too much gain, or a valve that is too large
          action: Tune its loop
          hunting_hours: ${{ vars.week.hunting_hours }}
          hours_examined: ${{ vars.week.valve_hours }}
    outputs:
      box: ${{ box.name }}
      reasons: '${{ concat(vars.week.findings | filter(.broken) | map(.id), vars.hunts ? ["hunting"] : []) | uniq() | sort() }}'
      percent: ${{ max(0, map(vars.week.findings, .percent)) }}
      too_coarse: ${{ vars.week.too_coarse }}
  - let:
      coarse: ${{ count(steps.boxes.result, .too_coarse) }}
  - id: hunting
    steps:
      - name: The histories are fine enough to show hunting
        require: vars.coarse == 0
        else: skipped
        finding: Hunting shows only in one-minute data, so the valves of ${{ vars.coarse }} of the units were not judged. Trend them each minute
outputs:
  conditions:
    period: ${{ steps.period.result.text }}
  worst: >-
    ${{ steps.boxes.result | filter(len(.reasons) > 0) | sortBy(100 * len(.reasons) + .percent, "desc") | take(10)
    | map(({box: .box, reasons: .reasons, percent: .percent})) }}
