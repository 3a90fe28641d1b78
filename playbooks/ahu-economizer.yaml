version: 1
name: ahu-economizer
description: >-
  Hold each air handler's dampers shut, at minimum, half and fully open, work out the share of outdoor air from the
  temperatures, and try the high limit. It needs mild weather, and a way out for the air. Everything is restored.
inputs:
  equipment: {type: array, items: {type: string}, format: equipment, among: [ahus], default: [], description: The air handlers to test; all if empty}
  skip: {type: array, items: {type: string}, format: equipment, default: [], description: Air handlers to leave out}
  ahu: {type: string, format: equipment, among: [ahus], default: "", description: Only this air handler}
  parallel: {type: integer, minimum: 1, default: 1, description: The most air handlers under test at once}
  longest_minutes: {type: number, minimum: 1, default: 90, description: When a unit's test is given up and restored}
  step_minutes: {type: number, minimum: 3, default: 10, description: How long each position is held}
  closed_percent: {type: number, default: 15, description: "The most outdoor air with the damper shut, %"}
  open_percent: {type: number, default: 75, description: "The least outdoor air with it open, %"}
  below_points: {type: number, minimum: 0, default: 5, description: How far below design the outdoor air may be at minimum}
  above_points: {type: number, minimum: 0, default: 20, description: How far above}
  sensor_degF: {type: number, minimum: 0, default: 1, description: "The sensor error that makes a near miss marginal, °F"}
  limit_degF: {type: number, exclusiveMinimum: 0, default: 5, description: "How far to either side of the outdoor air the high limit is moved, °F"}
  lockout_points: {type: number, minimum: 0, default: 5, description: How far above its minimum the damper still counts as locked out}
  min_outdoor_degF: {type: number, default: 50, description: "The coldest weather in which to test, °F"}
  max_outdoor_degF: {type: number, default: 64, description: "The warmest, °F"}
  max_humidity: {type: number, default: 70, description: "The most humid, %RH"}
  spread_degF: {type: number, exclusiveMinimum: 0, default: 10, description: "How far apart the outdoor and return air must be, °F"}
  limits: {type: object, additionalProperties: {type: number}, default: {}, description: "Other limits for the standard guards: min_mixed, min_supply, max_supply, min_zone, max_zone, static_percent, max_static"}
  waive: {type: array, items: {type: string}, format: role, default: [], description: "Guards to do without, by role, such as smoke_alarm"}
steps:
  - id: scope
    use: parts/choose
    with:
      from: ${{ site.ahus }}
      equipment: ${{ inputs.equipment }}
      skip: ${{ inputs.skip }}
      ahu: ${{ inputs.ahu }}
      limits: ${{ inputs.limits }}
      waive: ${{ inputs.waive }}
      scales: true
      writes: [outdoor_damper_cmd]
      needs: [mixed_temp, return_temp, outdoor_temp]
      free: [return_damper_cmd, relief_damper_cmd, economizer_limit_sp]
      reads: [min_outdoor_sp, cooling_valve_cmd]
      guards:
        - {role: outdoor_temp, min: "${{ inputs.min_outdoor_degF }}", max: "${{ inputs.max_outdoor_degF }}", unit: °F}
        - {role: outdoor_humidity, max: "${{ inputs.max_humidity }}"}
      unsuited: >-
        ${{ site.ahus | map(let unit = #; [.name, .outdoor_air_only ? "It has no return air to mix"
        : "min_outdoor_air" not in .design ? "The site file does not give its design minimum of outdoor air (min_outdoor_air)"
        : any(["return_damper_cmd", "relief_damper_cmd"], # in unit.points and # not in unit.restore)
          ? "The site file does not let its return and relief dampers be written" : ""]) | filter(#[1] != "") | fromPairs() }}

  - id: units
    for_each: steps.scope?.result.equipment ?? []
    as: unit
    key: unit.name
    parallel: ${{ inputs.parallel }}
    max_failures: all
    timeout: ${{ inputs.longest_minutes }}m
    guard:
      every: 30s
      steps:
        - id: guards
          use: parts/guards
          with:
            guards: ${{ unit.guards }}
        - name: The guards can be read
          require: steps.guards.result.unread == ""
          else: inconclusive
          finding: ${{ steps.guards.result.unread }}
        - name: The conditions allow the test
          require: steps.guards.result.tripped == ""
          else: deferred
          finding: ${{ steps.guards.result.tripped }}
    steps:
      - id: baseline
        use: parts/observe
        with:
          reads: ${{ unit.reads }}
          roles: [mixed_temp, return_temp, outdoor_temp]
          once: [min_outdoor_sp]
          seconds: 300
          every: 30
      - name: The outdoor and return air can be read
        require: 'all(["outdoor_temp", "return_temp"], # in steps.baseline.result.degF)'
        else: inconclusive
        finding: The dampers were not tested, since the outdoor or return air temperature could not be measured
      - name: The outdoor and return air are far enough apart
        require: abs(steps.baseline.result.degF.outdoor_temp - steps.baseline.result.degF.return_temp) >= inputs.spread_degF
        else: deferred
        finding: >-
          The outdoor air at ${{ round(steps.baseline.result.degF.outdoor_temp) }} °F is too near the return air at ${{
          round(steps.baseline.result.degF.return_temp) }} °F. The test needs them at least ${{ inputs.spread_degF }} °F apart
      - name: Its minimum position can be read
        require: '"min_outdoor_sp" not in unit.reads or "min_outdoor_sp" in steps.baseline.result.values'
        else: inconclusive
        finding: Its minimum outdoor damper position could not be read. Run station-health on it
      - let:
          design: ${{ unit.design.min_outdoor_air }}
          # The controller's own minimum position, which is what has to give the design's share.
          minimum: ${{ clamp(round(steps.baseline.result.values?.min_outdoor_sp ?? vars.design), 0, 100) }}

      - id: dampers
        steps:
          - if: '"return_damper_cmd" in unit.writable'
            id: recirculate
            steps:
              - id: open
                call: nmcp.point.override
                with:
                  ord: ${{ unit.writable.return_damper_cmd }}
                  value: ${{ fromPercent(100, unit.ranges.return_damper_cmd) }}
                temporary: dampers
              - name: One air path opens before the other shuts
                wait: ${{ unit.design?.stroke_seconds ?? 90 }}s
          - id: stroke
            for_each: [shut, minimum, half, open]
            as: position
            steps:
              - let:
                  percent: '${{ {shut: 0, minimum: vars.minimum, half: 50, open: 100}[position] }}'
                  commands: >-
                    ${{ {outdoor_damper_cmd: vars.percent, relief_damper_cmd: vars.percent, return_damper_cmd: 100 - vars.percent} }}
              - id: move
                for_each: 'filter(["outdoor_damper_cmd", "relief_damper_cmd", "return_damper_cmd"], # in unit.writable)'
                as: role
                steps:
                  - id: set
                    call: nmcp.point.override
                    with:
                      ord: ${{ unit.writable[role] }}
                      value: ${{ fromPercent(vars.commands[role], unit.ranges[role]) }}
                    within:
                      value:
                        minimum: ${{ min(values(unit.ranges[role])) }}
                        maximum: ${{ max(values(unit.ranges[role])) }}
                    temporary: dampers
              - id: seen
                use: parts/observe
                with:
                  reads: ${{ unit.reads }}
                  roles: [mixed_temp, return_temp, outdoor_temp]
                  held:
                    outdoor_damper_cmd: ${{ vars.percent }}
                  seconds: ${{ inputs.step_minutes * 60 }}
                  every: 30
              - let:
                  at: ${{ steps.seen?.result.degF ?? {} }}
                  spread: ${{ (vars.at.outdoor_temp - vars.at.return_temp) ?? 0 }}
                  share: '${{ abs(vars.spread) < inputs.spread_degF ? nil : round(100 * (vars.at.mixed_temp - vars.at.return_temp) / vars.spread) ?? nil }}'
                  doubt: ${{ round(100 * inputs.sensor_degF / max(abs(vars.spread), inputs.spread_degF)) }}
                  band: >-
                    ${{ {shut: [0, inputs.closed_percent], minimum: [vars.design - inputs.below_points, vars.design + inputs.above_points],
                    half: [inputs.closed_percent, 100], open: [inputs.open_percent, 100]}[position] }}
                  # Sensor error can put the share below 0 or above 100.
                  miss: ${{ max(vars.band[0] - clamp(vars.share, 0, 100), clamp(vars.share, 0, 100) - vars.band[1]) ?? nil }}
              - name: 'The outdoor air is right with the damper ${{ {shut: "shut", minimum: "at minimum", half: "half open", open: "open"}[position] }}'
                check: vars.miss <= 0
                marginal: vars.miss <= vars.doubt
                finding:
                  fail: >-
                    With the outdoor damper at ${{ vars.percent }}%, the unit takes in ${{ clamp(vars.share, 0, 100) }}% outdoor air, where ${{
                    vars.band[0] }} to ${{ vars.band[1] }}% is right
                  inconclusive: >-
                    The share of outdoor air with the damper at ${{ vars.percent }}% is not known, since ${{ all(["mixed_temp", "return_temp",
                    "outdoor_temp"], # in vars.at) ? "the outdoor and return air were only " + string(round(abs(vars.spread), 1)) + " °F apart" : "a
                    temperature could not be measured" }}
                evidence:
                  expected: ${{ vars.band[0] }} to ${{ vars.band[1] }}% outdoor air
                  source: '${{ position in ["minimum", "open"] ? "The defaults of PNNL''s Re-tuning agents" : "nmcp''s default" }}'
                  outdoor_air: ${{ vars.share }} ± ${{ vars.doubt }} %
                  command: ${{ vars.percent }} %
                  mixed: ${{ round(vars.at.mixed_temp, 1) }} °F
                  return: ${{ round(vars.at.return_temp, 1) }} °F
                  outdoor: ${{ round(vars.at.outdoor_temp, 1) }} °F
                  cause: A damper is stuck, reversed or leaking, or the mixed air sensor is badly placed
                  action: Watch the outdoor and return dampers through a full stroke
                  trade: Mechanical

      - id: high_limit
        if: steps.dampers.status == "done" and "economizer_limit_sp" in unit.writable and "economizer_limit_sp" in unit.units
        steps:
          - id: released
            use: parts/observe
            with:
              reads: ${{ unit.reads }}
              roles: [outdoor_damper_cmd, outdoor_temp]
              once: [cooling_valve_cmd]
              seconds: 300
              every: 30
          - name: The outdoor air can be read
            require: '"outdoor_temp" in steps.released.result.degF'
            else: inconclusive
            finding: The high limit was not tried, since the outdoor air temperature could not be measured
          - name: The call for cooling can be read
            require: >-
              (steps.released.result.values.outdoor_damper_cmd > vars.minimum + inputs.lockout_points
              or "cooling_valve_cmd" not in unit.reads or "cooling_valve_cmd" in steps.released.result.values) ?? false
            else: inconclusive
            finding: The high limit was not tried, since the outdoor damper or cooling valve command could not be read
          - name: There is a call for cooling
            require: >-
              steps.released.result.values.outdoor_damper_cmd > vars.minimum + inputs.lockout_points
              or "cooling_valve_cmd" in unit.reads and steps.released.result.values.cooling_valve_cmd > 0
            else: deferred
            finding: The high limit was not tried, since the unit is not cooling
          - id: side
            for_each: [below, above]
            as: side
            steps:
              - let:
                  unit: ${{ unit.units.economizer_limit_sp }}
                  limit: '${{ round(convert(steps.released.result.degF.outdoor_temp + (side == "below" ? -1 : 1) * inputs.limit_degF, "°F", vars.unit)) }}'
                  threshold: ${{ vars.minimum + inputs.lockout_points }}
              - id: set
                call: nmcp.point.override
                with:
                  ord: ${{ unit.writable.economizer_limit_sp }}
                  value: ${{ vars.limit }}
                within:
                  value:
                    minimum: ${{ floor(convert(inputs.min_outdoor_degF - inputs.limit_degF - 1, "°F", vars.unit)) }}
                    maximum: ${{ ceil(convert(inputs.max_outdoor_degF + inputs.limit_degF + 1, "°F", vars.unit)) }}
                temporary: high_limit
              - id: seen
                use: parts/observe
                with:
                  reads: ${{ unit.reads }}
                  roles: [outdoor_damper_cmd]
                  held:
                    economizer_limit_sp: ${{ vars.limit }}
                  goal: '${{ side == "below" ? {max: vars.threshold} : {min: vars.threshold + 1} }}'
                  seconds: ${{ inputs.step_minutes * 60 }}
              - name: 'With the high limit ${{ side }} the outdoor air, the economizer ${{ side == "below" ? "is locked out" : "opens" }}'
                check: (steps.seen.result.values.outdoor_damper_cmd <= vars.threshold) == (side == "below")
                finding:
                  fail: >-
                    With the high limit at ${{ vars.limit }} ${{ vars.unit }}, ${{ side }} the outdoor air, the economizer ${{ side == "below" ? "is
                    not locked out" : "does not open" }}: the outdoor damper command is ${{ round(steps.seen.result.values.outdoor_damper_cmd) }}%
                  inconclusive: With the high limit ${{ side }} the outdoor air, the outdoor damper command could not be read
                evidence:
                  expected: 'A damper command ${{ side == "below" ? "of at most" : "above" }} ${{ vars.threshold }}%'
                  source: nmcp's default
                  high_limit: ${{ vars.limit }} ${{ vars.unit }}
                  command: ${{ round(steps.seen.result.values.outdoor_damper_cmd) }} %
                  cause: The sequence ignores the high limit, or switches on something else, such as enthalpy
                  trade: Controls

  - name: Every test ran to its end
    require: none(steps.units.items, .status == "failed")
    else: inconclusive
    finding: An error ended the test of ${{ steps.units.items | filter(.status == "failed") | map(.key) | join(", ") }}
outputs:
  conditions: ${{ steps.scope?.result.conditions ?? {} }}
