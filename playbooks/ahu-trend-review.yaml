version: 1
name: ahu-trend-review
description: Apply Guideline 36's fifteen fault conditions to each air handler's history, and see that its setpoints reset. It writes nothing.
inputs:
  equipment: {type: array, items: {type: string}, format: equipment, among: [ahus], default: [], description: Only this equipment; all if empty}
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
  start_minutes: {type: integer, minimum: 0, default: 30, description: Left out after each start of the fan and change of occupancy}
  fault_minutes: {type: integer, minimum: 5, default: 30, description: How long a condition must last}
  supply_error: {type: number, minimum: 0, default: 2, description: "The supply air sensor's error, in °F"}
  return_error: {type: number, minimum: 0, default: 2, description: "The return air sensor's error, in °F"}
  mixed_error: {type: number, minimum: 0, default: 5, description: "The mixed air sensor's error, in °F"}
  outdoor_error: {type: number, minimum: 0, default: 2, description: "The outdoor air sensor's error, in °F; 5 if it is shared"}
  fan_heat: {type: number, minimum: 0, default: 2, description: "The rise across the fan, in °F"}
  static_error: {type: number, minimum: 0, default: 0.1, description: "How far static may be under its setpoint, in inches"}
  full_speed: {type: number, minimum: 0, default: 94, description: "A fan at this is at full speed, in percent"}
  margin: {type: number, minimum: 0, default: 1, description: "A valve or damper within this many points of a position is at it"}
  max_changes: {type: integer, minimum: 0, default: 7, description: Changes of operating state in an hour}
  fraction_error: {type: number, minimum: 0, default: 30, description: How many points the outdoor air fraction may be from its minimum}
  fraction_spread: {type: number, exclusiveMinimum: 0, default: 10, description: "How far apart outdoor and return air must be to judge that, in °F"}
  both_open: {type: number, minimum: 0, default: 10, description: "Both valves above this fight each other, in percent"}
  static_reset: {type: number, minimum: 0, default: 0.25, description: "How far the static setpoint should move, in inches"}
  supply_reset: {type: number, minimum: 0, default: 2, description: "How far the supply air setpoint should move, in °F"}
steps:
  - id: scope
    use: parts/narrow
    with:
      from: ${{ site.ahus }}
      equipment: ${{ inputs.equipment }}
      skip: ${{ inputs.skip }}
      ahu: ${{ inputs.ahu }}
  - id: period
    use: parts/period
    with:
      until: ${{ inputs.until }}
      days: ${{ inputs.days }}
  - let:
      roles: [fan_status, fan_cmd, fan_speed_cmd, occupied_cmd, duct_static, duct_static_sp, supply_temp, supply_temp_sp, mixed_temp, return_temp,
        outdoor_temp, outdoor_damper_cmd, min_outdoor_sp, heating_valve_cmd, cooling_valve_cmd]
      start: ${{ date(steps.period.result.from).UnixMilli() }}
      sat: ${{ inputs.supply_error }}
      mat: ${{ inputs.mixed_error }}
      oat: ${{ inputs.outdoor_error }}
      coil: ${{ sqrt(vars.sat ** 2 + vars.mat ** 2) }}
  - id: ahus
    for_each: steps.scope.result.equipment
    as: ahu
    key: ahu.name
    steps:
      - id: week
        record: outputs
        steps:
          - id: trends
            use: parts/trends
            with:
              equipment: ${{ ahu }}
              roles: ${{ vars.roles }}
              from: ${{ steps.period.result.from }}
              to: ${{ steps.period.result.to }}
              max_gap: ${{ inputs.max_gap }}
          - let:
              trends: ${{ steps.trends.result }}
              all: ${{ toRows(vars.trends.values) }}
          - id: fan
            use: parts/running
            with:
              rows: ${{ vars.all }}
          - let:
              running: ${{ steps.fan.result.running }}
              coverage: '${{ floor(100 * count(vars.running, # != nil) / max(1, len(vars.running))) }}'
              # With sparse records, the delays grow so that no record from before a start counts, and the records of a fault span its delay.
              interval: ${{ min(60, max(0, map(["supply_temp", "mixed_temp", "duct_static"], vars.trends.intervals[#] ?? 0))) }}
              delay: ${{ ceil(max(inputs.start_minutes, vars.interval) / 5) }}
              minutes: '${{ inputs.fault_minutes + (vars.interval > 5 ? vars.interval : 0) }}'
              since_change: '${{ unchangedFor(map(vars.all, [vars.running[#index], #?.occupied_cmd])) }}'
              counts: '${{ map(vars.running, # == true and vars.since_change[#index] >= vars.delay) }}'
              # An empty row after each stop keeps one day's episode apart from the next.
              counted: >-
                ${{ 0..len(vars.all) - 1 | filter(vars.counts[#] or # > 0 and vars.counts[# - 1])
                | map(vars.counts[#] ? merge(vars.all[#], {at: vars.start + 300000 * #}) : {}) }}
              # With no design value or setpoint, the minimum is the lowest position that the damper held, if that is low.
              lowest: '${{ percentile(vars.counted | map(#?.outdoor_damper_cmd) | filter(# != nil), 5) ?? 100 }}'
              minimum: >-
                ${{ ahu.design.min_outdoor_air ?? median(vars.counted | map(#?.min_outdoor_sp) | filter(# != nil))
                ?? (vars.lowest <= 50 ? vars.lowest : 0) }}
              # A valve or damper that is not known is neither open nor shut.
              marked: >-
                ${{ map(vars.counted, merge(#, {
                heats: (.heating_valve_cmd > inputs.margin) ?? nil, cools: (.cooling_valve_cmd > inputs.margin) ?? nil,
                open: (.outdoor_damper_cmd >= 100 - inputs.margin) ?? nil, least: (.outdoor_damper_cmd <= vars.minimum + inputs.margin) ?? nil,
                rise: (.supply_temp - .mixed_temp - inputs.fan_heat) ?? nil, miss: (.supply_temp - .supply_temp_sp) ?? nil})) }}
              # The operating states: 1 heating, 2 free cooling, 3 economizer with the coil, 4 the coil alone, 5 any other.
              rows: >-
                ${{ map(vars.marked, merge(#, {state: (.heats ? (.least and not .cools ? 1 : 5)
                : not .cools ? (.least ? 5 : 2) : .open ? 3 : .least ? 4 : 5) ?? nil})) }}
              changes: ${{ changesWithin(map(vars.rows, .state), 12) }}
              too_coarse: >-
                ${{ any(["heating_valve_cmd", "cooling_valve_cmd", "outdoor_damper_cmd"], (vars.trends.intervals[#] ?? 0) * (inputs.max_changes + 1) > 60) }}
              mixes: ${{ not ahu.outdoor_air_only }}
              # The mixed air sensor is to blame if it differs the same way from the air that enters and from the air that leaves.
              above_entering: >-
                ${{ median(vars.rows | map((.open ? .mixed_temp - .outdoor_temp
                : .least ? .mixed_temp - .return_temp - (.outdoor_temp - .return_temp) * vars.minimum / 100 : nil) ?? nil) | filter(# != nil)) ?? 0 }}
              above_leaving: ${{ -(median(vars.rows | filter(.heats == false and .cools == false and .rise != nil) | map(.rise)) ?? 0) }}
              mixed_is_wrong: ${{ min(vars.above_entering, vars.above_leaving) > vars.mat / 2 or max(vars.above_entering, vars.above_leaving) < -vars.mat / 2 }}
              mixing_rules: '${{ vars.mixed_is_wrong ? ["FC2", "FC3", "FC6", "FC10"] : [] }}'
              mixing_cause: >-
                ${{ vars.mixed_is_wrong ? "The mixed air sensor is wrong, since it disagrees with the supply air sensor too"
                : "An outdoor or return damper that is stuck or leaks, or an outdoor air sensor that is wrong" }}
              mixing_action: >-
                ${{ vars.mixed_is_wrong ? "Compare the mixed air sensor with a meter, at several places across the duct"
                : "Watch the dampers stroke while ahu-economizer runs, and compare the outdoor air sensor with a meter" }}
              # For each row, a rule's faults say whether it is broken, or are null where it does not apply or data is missing.
              rules:
                - id: FC1
                  name: FC1 The fan makes its static pressure
                  finding: The duct static was under its setpoint with the fan at full speed (FC1)
                  expected: The duct static is never ${{ inputs.static_error }} inH2O under its setpoint with the fan at ${{ inputs.full_speed }}% or more
                  needs: [duct_static, duct_static_sp, fan_speed_cmd]
                  faults: >-
                    ${{ map(vars.rows, (.duct_static < .duct_static_sp - inputs.static_error and .fan_speed_cmd >= inputs.full_speed) ?? nil) }}
                  cause: A slipping belt, a drive fault or open ductwork
                  action: Look at the belt, the drive and the duct, and run ahu-fan-static on it
                - id: FC2
                  name: FC2 Mixed air is no colder than its sources
                  finding: The mixed air was colder than both the return and the outdoor air (FC2)
                  expected: The mixed air is never colder than both of its sources, beyond the sensors' errors
                  applies: ${{ vars.mixes }}
                  needs: [mixed_temp, return_temp, outdoor_temp]
                  faults: >-
                    ${{ map(vars.rows, (.mixed_temp + vars.mat < min(.return_temp - inputs.return_error, .outdoor_temp - vars.oat)) ?? nil) }}
                  cause: The mixed air sensor reads low, or the return or outdoor one high
                  action: Compare the mixed, return and outdoor air sensors with a meter; ahu-coils compares them with each other
                - id: FC3
                  name: FC3 Mixed air is no warmer than its sources
                  finding: The mixed air was warmer than both the return and the outdoor air (FC3)
                  expected: The mixed air is never warmer than both of its sources, beyond the sensors' errors
                  applies: ${{ vars.mixes }}
                  needs: [mixed_temp, return_temp, outdoor_temp]
                  faults: >-
                    ${{ map(vars.rows, (.mixed_temp - vars.mat > max(.return_temp + inputs.return_error, .outdoor_temp + vars.oat)) ?? nil) }}
                  follows: [FC2]
                  cause: The mixed air sensor reads high, or the return or outdoor one low
                  action: Compare the mixed, return and outdoor air sensors with a meter; ahu-coils compares them with each other
                - id: FC4
                  name: FC4 The operating state is steady
                  finding: The unit changed its operating state more than ${{ inputs.max_changes }} times an hour (FC4)
                  expected: The operating state never changes more than ${{ inputs.max_changes }} times an hour
                  applies: ${{ not vars.too_coarse }}
                  needs: [heating_valve_cmd, cooling_valve_cmd, outdoor_damper_cmd]
                  faults: >-
                    ${{ map(vars.rows, (.state == nil ? nil : vars.changes[#index] > inputs.max_changes) ?? nil) }}
                  cause: An unstable loop
                  action: Tune the supply air temperature loop
                - id: FC5
                  name: FC5 Heating warms the air
                  finding: The air left colder than it came in, with the heating valve open (FC5)
                  expected: With the heating valve open, the air never loses ${{ vars.sat + vars.mat }} °F
                  needs: [mixed_temp, supply_temp, heating_valve_cmd]
                  faults: >-
                    ${{ map(vars.rows, (.heats and #?.cools != true ? .rise <= -vars.sat - vars.mat : nil) ?? nil) }}
                  follows: ${{ concat(["FC14"], vars.mixing_rules) }}
                  cause: A leaking cooling valve, or a supply or mixed air sensor that is wrong
                  action: Feel the cooling coil's pipes with its valve shut, and run ahu-coils on it
                - id: FC6
                  name: FC6 Outdoor air is near its minimum
                  finding: With the damper at minimum, the share of outdoor air was far from ${{ round(vars.minimum) }}% (FC6)
                  expected: At minimum, the share of outdoor air is never ${{ inputs.fraction_error }} points from its design
                  applies: ${{ vars.mixes }}
                  needs: [mixed_temp, return_temp, outdoor_temp, outdoor_damper_cmd]
                  faults: >-
                    ${{ map(vars.rows, (.least and abs(.outdoor_temp - .return_temp) >= inputs.fraction_spread
                    ? abs(100 * (.mixed_temp - .return_temp) / (.outdoor_temp - .return_temp) - vars.minimum) > inputs.fraction_error : nil) ?? nil) }}
                  follows: [FC2, FC3, FC10]
                  cause: ${{ vars.mixing_cause }}
                  action: ${{ vars.mixing_action }}
                - id: FC7
                  name: FC7 Full heating reaches the setpoint
                  finding: The supply air was below its setpoint with the heating valve wide open (FC7)
                  expected: In full heating, the supply air is never ${{ vars.sat }} °F under its setpoint
                  needs: [supply_temp, supply_temp_sp, heating_valve_cmd]
                  faults: >-
                    ${{ map(vars.rows, (.heating_valve_cmd >= 100 - inputs.margin and #?.cools != true ? .miss < -vars.sat : nil) ?? nil) }}
                  follows: [FC5, FC14]
                  cause: A stuck heating valve, a fouled coil or cool water
                  action: Check the hot water and the valve's stroke, and run ahu-coils on it
                - id: FC8
                  name: FC8 In free cooling, supply air matches mixed air
                  finding: The supply air differed from the mixed air with both valves shut (FC8)
                  expected: With both valves shut, the air never changes by ${{ round(vars.coil, 1) }} °F
                  needs: [mixed_temp, supply_temp, heating_valve_cmd, cooling_valve_cmd]
                  faults: >-
                    ${{ map(vars.rows, (not .heats and not .cools ? abs(.rise) > vars.coil : nil) ?? nil) }}
                  follows: ${{ concat(["FC14", "FC15"], vars.mixing_rules) }}
                  cause: A leaking valve, or a supply or mixed air sensor that is wrong
                  action: Feel both coils' pipes with their valves shut, and run ahu-coils on it
                - id: FC9
                  name: FC9 Outdoor air is cool enough for free cooling
                  finding: The unit stayed in free cooling though the outdoor air was too warm (FC9)
                  expected: In free cooling, the outdoor air is never too warm to meet the setpoint
                  applies: ${{ vars.mixes }}
                  needs: [outdoor_temp, supply_temp_sp, cooling_valve_cmd, outdoor_damper_cmd]
                  faults: >-
                    ${{ map(vars.rows, (not .cools and not .least and #?.heats != true
                    ? .outdoor_temp - vars.oat > .supply_temp_sp - inputs.fan_heat + vars.sat : nil) ?? nil) }}
                  follows: [FC2, FC3, FC6, FC10, FC14]
                  cause: A leaking cooling valve, cooling that is locked out, or a supply or outdoor air sensor that is wrong
                  action: Check the cooling lockout and the outdoor air sensor, and run ahu-coils on it
                - id: FC10
                  name: FC10 With the damper open, mixed air matches outdoor air
                  finding: The mixed air differed from the outdoor air with the damper wide open (FC10)
                  expected: With the damper open, the mixed air is never ${{ round(sqrt(vars.mat ** 2 + vars.oat ** 2), 1) }} °F from the outdoor air
                  applies: ${{ vars.mixes }}
                  needs: [mixed_temp, outdoor_temp, outdoor_damper_cmd]
                  faults: >-
                    ${{ map(vars.rows, (.open ? abs(.mixed_temp - .outdoor_temp) > sqrt(vars.mat ** 2 + vars.oat ** 2) : nil) ?? nil) }}
                  follows: [FC2, FC3]
                  cause: ${{ vars.mixing_cause }}
                  action: ${{ vars.mixing_action }}
                - id: FC11
                  name: FC11 The coil cools only when outdoor air cannot
                  finding: The cooling coil ran though the outdoor air alone was cold enough (FC11)
                  expected: The coil never cools while the outdoor air alone could meet the setpoint
                  applies: ${{ vars.mixes }}
                  needs: [outdoor_temp, supply_temp_sp, cooling_valve_cmd, outdoor_damper_cmd]
                  faults: >-
                    ${{ map(vars.rows, (.cools and .open and #?.heats != true
                    ? .outdoor_temp + vars.oat < .supply_temp_sp - inputs.fan_heat - vars.sat : nil) ?? nil) }}
                  follows: [FC2, FC3, FC6, FC10, FC12, FC15]
                  cause: A leaking heating valve, a stuck damper, or a supply or outdoor air sensor that is wrong
                  action: Run ahu-coils and ahu-economizer on it
                - id: FC12
                  name: FC12 Cooling does not warm the air
                  finding: The air left warmer than it came in, while the unit was not heating (FC12)
                  expected: With no heating, the air never gains ${{ vars.sat + vars.mat }} °F
                  needs: [mixed_temp, supply_temp, heating_valve_cmd]
                  faults: >-
                    ${{ map(vars.rows, (not .heats ? .rise >= vars.sat + vars.mat : nil) ?? nil) }}
                  follows: ${{ concat(["FC15"], vars.mixing_rules) }}
                  cause: A leaking heating valve, or a supply or mixed air sensor that is wrong
                  action: Feel the heating coil's pipes with its valve shut, and run ahu-coils on it
                - id: FC13
                  name: FC13 Full cooling reaches the setpoint
                  finding: The supply air was above its setpoint with the cooling valve wide open (FC13)
                  expected: In full cooling, the supply air is never ${{ vars.sat }} °F over its setpoint
                  needs: [supply_temp, supply_temp_sp, cooling_valve_cmd]
                  faults: >-
                    ${{ map(vars.rows, (.cooling_valve_cmd >= 100 - inputs.margin and #?.heats != true ? .miss > vars.sat : nil) ?? nil) }}
                  follows: [FC12, FC15]
                  cause: A stuck cooling valve, a fouled coil or warm water
                  action: Check the chilled water and the valve's stroke, and run ahu-coils on it
                - id: FC14
                  name: FC14 The idle cooling coil does not cool
                  finding: The air was cooled with the cooling valve shut (FC14)
                  expected: With the cooling valve shut, the air never loses ${{ round(vars.coil, 1) }} °F
                  needs: [mixed_temp, supply_temp, cooling_valve_cmd]
                  faults: >-
                    ${{ map(vars.rows, (not .cools ? .rise <= -vars.coil : nil) ?? nil) }}
                  follows: ${{ vars.mixing_rules }}
                  cause: A leaking or stuck cooling valve, a supply air sensor that reads low, or a mixed air sensor that reads high
                  action: Feel the cooling coil's pipes with its valve shut, and run ahu-coils on it
                - id: FC15
                  name: FC15 The idle heating coil does not heat
                  finding: The air was heated with the heating valve shut (FC15)
                  expected: With the heating valve shut, the air never gains ${{ round(vars.coil, 1) }} °F
                  needs: [mixed_temp, supply_temp, heating_valve_cmd]
                  faults: >-
                    ${{ map(vars.rows, (not .heats ? .rise >= vars.coil : nil) ?? nil) }}
                  follows: ${{ vars.mixing_rules }}
                  cause: A leaking or stuck heating valve, a supply air sensor that reads high, or a mixed air sensor that reads low
                  action: Feel the heating coil's pipes with its valve shut, and run ahu-coils on it
                - id: fight
                  name: Heating and cooling do not fight
                  finding: The heating and cooling valves were both open past ${{ inputs.both_open }}%
                  expected: The valves are never both open past ${{ inputs.both_open }}%
                  needs: [heating_valve_cmd, cooling_valve_cmd]
                  faults: >-
                    ${{ map(vars.rows, (min(.heating_valve_cmd, .cooling_valve_cmd) > inputs.both_open) ?? nil) }}
                  source: open-fdd, at second hand
                  cause: An override, or loops that overlap
                  action: Run override-audit on it, and then look at the sequence, unless it was dehumidifying
          - let:
              # The site file cannot tell a coil that is absent from a valve that was not found, so the air has to.
              unbound: >-
                ${{ [{role: "heating_valve_cmd", coil: "heating", sign: 1}, {role: "cooling_valve_cmd", coil: "cooling", sign: -1}]
                | filter(.role not in ahu.points) | map(let valve = #;
                let works = episodes(map(vars.rows, (valve.sign * .rise >= vars.coil) ?? nil), ceil(vars.minutes / 5));
                merge(valve, {idle: works.lasting == 0 and 100 * works.known >= inputs.min_coverage * count(vars.counts, #),
                rules: vars.rules | filter(valve.role in .needs) | map(.id)})) }}
              left_out: ${{ flatten(map(vars.unbound, .rules)) }}
              unbound_findings: >-
                ${{ map(vars.unbound, let lack = vars.trends.lacks[.role];
                let why = lack.why + ", so " + join(filter(.rules, # != "fight"), ", ") + " and the rule on both valves were not judged";
                {name: "The rules of the " + .coil + " coil can be judged", verdict: .idle ? "skipped" : "inconclusive",
                says: why, reason: why + ". The air never changed enough to show such a coil",
                evidence: {expected: "A " + .coil + " valve, or air that shows no " + .coil, cause: why, action: lack.action}}) }}
          # This rule is about the time when the fan did not run, which the others leave out.
          - id: proof
            use: parts/judge
            with:
              rules:
                - name: The fan runs when it is commanded on
                  finding: The fan was off though it was commanded on
                  expected: Its status is never off for ${{ inputs.fault_minutes }} minutes while its command is on
                  needs: [fan_cmd, fan_status]
                  faults: '${{ map(vars.all, (.fan_cmd ? not .fan_status and not vars.running[#index] : nil) ?? nil) }}'
                  minutes: '${{ inputs.fault_minutes + max(map(["fan_cmd", "fan_status"], vars.trends.intervals[#] ?? 0)) }}'
                  cause: A broken belt, a tripped drive or safety, a switch that is off, or a failed status switch
                  action: Look at the belt, the drive, the safeties and the hand switch
              rows: '${{ map(vars.all, merge(#, {at: vars.start + 300000 * #index})) }}'
              lacks: ${{ vars.trends.lacks }}
              sensors: []
              min_coverage: ${{ inputs.min_coverage }}
              covered: false
          - id: judge
            use: parts/judge
            with:
              rules: >-
                ${{ vars.rules | filter(.id not in vars.left_out) | map(merge({source: "ASHRAE Guideline 36, at second hand", minutes: vars.minutes},
                #, {expected: .expected + ", for " + string(inputs.fault_minutes) + " minutes on end"})) }}
              rows: ${{ vars.rows }}
              lacks: ${{ vars.trends.lacks }}
              sensors: ${{ vars.trends.sensors }}
              min_coverage: ${{ inputs.min_coverage }}
              covered: ${{ vars.coverage >= inputs.min_coverage and len(vars.rows) > 0 }}
          - id: resets
            for_each:
              - {name: The static setpoint resets, role: duct_static_sp, least: "${{ inputs.static_reset }}", unit: in.}
              - {name: The supply air setpoint resets, role: supply_temp_sp, least: "${{ inputs.supply_reset }}", unit: °F}
            as: reset
            key: reset.role
            steps:
              - let:
                  seen: '${{ vars.rows | filter(reset.role in #) | map(#[reset.role]) }}'
            outputs:
              reset: ${{ reset }}
              moved: ${{ round(spread(vars.seen), 2) ?? 0 }}
              seen: ${{ len(vars.seen) > 0 }}
              lack: '${{ 100 * len(vars.seen) < inputs.min_coverage * count(vars.counts, #) ? vars.trends.lacks[reset.role] : nil }}'
        outputs:
          findings: ${{ concat(steps.proof.result.findings, steps.judge.result.findings) }}
          unbound_findings: ${{ vars.unbound_findings }}
          fan_failed: ${{ len(steps.proof.result.findings) > 0 }}
          untested: '${{ concat(steps.judge.result.untested, vars.too_coarse ? ["FC4 The operating state is steady"] : []) }}'
          resets: ${{ steps.resets.result }}
          too_coarse: ${{ vars.too_coarse and len(vars.rows) > 0 }}
          coverage: ${{ vars.coverage }}
          hours: '${{ round(count(vars.counts, #) / 12, 1) }}'
          lack: >-
            ${{ vars.coverage < inputs.min_coverage ? vars.trends.lacks[find(["fan_status", "fan_cmd", "fan_speed_cmd"], # in ahu.histories) ?? "fan_status"]
            : {why: "Its fan did not run", action: "Set the input until to a time when it ran"} }}
      - let:
          week: ${{ steps.week.result }}
          covered: ${{ vars.week.coverage >= inputs.min_coverage and vars.week.hours > 0 }}
      - name: Its histories cover the period
        # A fan that failed explains why it never ran.
        if: not vars.covered and not (vars.week.fan_failed and vars.week.coverage >= inputs.min_coverage)
        check: vars.covered
        inconclusive: true
        finding:
          inconclusive: Its rules were not judged. ${{ vars.week.lack.why }}
        evidence:
          expected: It is known for ${{ inputs.min_coverage }}% of ${{ inputs.days }} days whether the fan ran, and it ran for some of them
          cause: ${{ vars.week.lack.why }}
          action: ${{ vars.week.lack.action }}
          coverage_percent: ${{ vars.week.coverage }}
          running_hours: ${{ vars.week.hours }}
      - id: findings
        use: parts/findings
        with:
          findings: '${{ concat(vars.week.findings, vars.covered ? vars.week.unbound_findings : []) }}'
      - id: resets
        if: vars.covered
        for_each: vars.week.resets
        as: each
        key: each.reset.role
        steps:
          - name: ${{ each.reset.name }}
            check: each.seen and each.moved >= each.reset.least
            inconclusive: each.lack != nil
            marginal: true
            finding:
              marginal: >-
                The ${{ roleWords(each.reset.role) }} ${{ each.moved == 0 ? "never moved" : "moved by only " + string(each.moved) + " " +
                each.reset.unit }} in ${{ inputs.days }} days
              inconclusive: It is not known whether the ${{ roleWords(each.reset.role) }} resets. ${{ each.lack.why }}
            evidence:
              expected: It moves by at least ${{ each.reset.least }} ${{ each.reset.unit }}
              source: PNNL's re-tuning defaults, at second hand
              cause: ${{ each.lack.why ?? "The setpoint is fixed or overridden, or one zone holds it at its limit" }}
              action: ${{ each.lack.action ?? "Add a reset to the sequence, or run zone-review to find the zone that holds it" }}
              moved: '${{ each.seen ? string(each.moved) + " " + each.reset.unit : "unknown" }}'
    outputs:
      ahu: ${{ ahu.name }}
      untested: ${{ vars.week.untested }}
      too_coarse: ${{ vars.week.too_coarse }}
  - let:
      coarse: ${{ steps.ahus.result | filter(.too_coarse) | map(.ahu) }}
  - id: hunting
    steps:
      - name: The histories are fine enough to show hunting
        require: len(vars.coarse) == 0
        else: skipped
        finding: >-
          FC4 was not judged for ${{ join(vars.coarse, ", ") }}, since their records are too far apart to show
          ${{ inputs.max_changes + 1 }} changes in an hour. Trend the valves and the outdoor damper each minute
outputs:
  conditions:
    period: ${{ steps.period.result.text }}
  untested: ${{ fromPairs(map(steps.ahus.result, [.ahu, .untested])) }}
