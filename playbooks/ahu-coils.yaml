version: 1
name: ahu-coils
description: >-
  On return air alone, shut each air handler's valves and look for a leak, then open each in turn. Ventilation stops for up to
  an hour, so run it in an empty building. Everything is restored.
inputs:
  equipment: {type: array, items: {type: string}, format: equipment, among: [ahus], default: [], description: The air handlers to test; all if empty}
  skip: {type: array, items: {type: string}, format: equipment, default: [], description: Air handlers to leave out}
  ahu: {type: string, format: equipment, among: [ahus], default: "", description: Only this air handler}
  parallel: {type: integer, minimum: 1, default: 1, description: The most air handlers under test at once}
  longest_minutes: {type: number, minimum: 1, default: 90, description: When a unit's test is given up and restored}
  closed_minutes: {type: number, minimum: 5, default: 20, description: How long both valves stay shut}
  step_minutes: {type: number, minimum: 2, default: 10, description: "How long a valve may take to move the air, and then to stop"}
  valve_percent: {type: number, minimum: 1, maximum: 100, default: 50, description: How far each valve is opened}
  fan_heat_degF: {type: number, default: 2, description: "What the fan adds, °F"}
  leak_degF: {type: number, minimum: 0, default: 5.4, description: "The change across shut coils that fails, °F"}
  marginal_degF: {type: number, minimum: 0, default: 3, description: "The change that is marginal, °F"}
  agree_degF: {type: number, minimum: 0, default: 3, description: "How far the mixed and return air may differ, °F"}
  response_degF: {type: number, minimum: 0, default: 5, description: "The least that an open valve moves the supply air, °F"}
  recovery_degF: {type: number, minimum: 0, default: 3, description: "How near the supply air must come back, °F"}
  min_outdoor_degF: {type: number, default: 40, description: "The coldest weather in which to shut a heating valve, °F"}
  min_hot_water_degF: {type: number, default: 110, description: "The coolest hot water with which to test, °F"}
  max_chilled_water_degF: {type: number, default: 55, description: "The warmest chilled water with which to test, °F"}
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
      needs: [supply_temp, mixed_temp, return_temp]
      free: [return_damper_cmd, cooling_valve_cmd, heating_valve_cmd]
      reads: [supply_temp_sp, hot_water_temp, hot_water_pump_status, chilled_water_temp, chilled_water_pump_status]
      guards:
        - {role: outdoor_temp, min: "${{ inputs.min_outdoor_degF }}", unit: °F}
      unsuited: >-
        ${{ site.ahus | map(let unit = #; [.name, .outdoor_air_only ? "It has no return air to run on"
        : none(["cooling_valve_cmd", "heating_valve_cmd"], # in unit.points) ? "The site file gives it no valve"
        : any(["return_damper_cmd", "cooling_valve_cmd", "heating_valve_cmd"], # in unit.points and # not in unit.restore)
          ? "The site file does not let its valves and return damper be written" : ""]) | filter(#[1] != "") | fromPairs() }}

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
      - let:
          air: [supply_temp, mixed_temp, return_temp]
          # In the order of writing, so that they are restored valves first and then dampers.
          shut: >-
            ${{ [["return_damper_cmd", 100], ["outdoor_damper_cmd", 0], ["cooling_valve_cmd", 0], ["heating_valve_cmd", 0]]
            | filter(#[0] in unit.writable) }}
          valves:
            - {name: cooling, role: cooling_valve_cmd, sign: -1, water: chilled_water, limit: "${{ inputs.max_chilled_water_degF }}"}
            - {name: heating, role: heating_valve_cmd, sign: 1, water: hot_water, limit: "${{ inputs.min_hot_water_degF }}"}
      - id: baseline
        use: parts/observe
        with:
          reads: ${{ unit.reads }}
          roles: ${{ vars.air }}
          seconds: 300

      - id: test
        steps:
          - id: hold
            for_each: vars.shut
            key: item[0]
            steps:
              - id: set
                call: nmcp.point.override
                with:
                  ord: ${{ unit.writable[item[0]] }}
                  value: ${{ fromPercent(item[1], unit.ranges[item[0]]) }}
                temporary: test
              - name: One air path opens before the other shuts
                if: item[0] == "return_damper_cmd"
                wait: ${{ unit.design?.stroke_seconds ?? 90 }}s
          - id: closed
            use: parts/observe
            with:
              reads: ${{ unit.reads }}
              roles: ${{ vars.air }}
              once: [hot_water_temp, chilled_water_temp]
              held: ${{ fromPairs(vars.shut) }}
              seconds: ${{ inputs.closed_minutes * 60 }}
              every: 30
          - name: The temperatures can be read
            require: 'all(vars.air, # in (steps.closed?.result.degF ?? {}))'
            else: inconclusive
            finding: The coils were not tested, since the supply, mixed and return air could not all be measured
          - let:
              at: ${{ steps.closed.result.degF }}
              change: ${{ round(vars.at.supply_temp - vars.at.mixed_temp - inputs.fan_heat_degF, 1) }}
          - name: Shut coils neither warm nor cool the air
            check: abs(vars.change) < inputs.marginal_degF
            marginal: abs(vars.change) <= inputs.leak_degF
            finding: >-
              With both valves shut, the coils ${{ vars.change > 0 ? "warm" : "cool" }} the air by ${{ abs(vars.change) }} °F besides the fan's
              heat: mixed air ${{ round(vars.at.mixed_temp, 1) }} °F, supply air ${{ round(vars.at.supply_temp, 1) }} °F
            evidence:
              expected: Under ${{ inputs.marginal_degF }} °F besides ${{ inputs.fan_heat_degF }} °F of fan heat; past ${{ inputs.leak_degF }} °F it fails
              source: The sensor errors of ASHRAE Guideline 36, at second hand
              change: ${{ vars.change }} °F
              supply: ${{ round(vars.at.supply_temp, 1) }} °F
              mixed: ${{ round(vars.at.mixed_temp, 1) }} °F
              hot_water: ${{ round(vars.at.hot_water_temp) }} °F
              chilled_water: ${{ round(vars.at.chilled_water_temp) }} °F
              cause: 'The ${{ vars.change > 0 ? "heating" : "cooling" }} valve leaks, or the supply or mixed air sensor is off'
              action: Repeat the test with the water isolated. What remains is the sensors' error
              trade: Mechanical
          - name: The mixed air matches the return air
            check: abs(vars.at.mixed_temp - vars.at.return_temp) <= inputs.agree_degF
            finding: >-
              With the outdoor damper shut, the mixed air is ${{ round(vars.at.mixed_temp, 1) }} °F and the return air ${{
              round(vars.at.return_temp, 1) }} °F
            evidence:
              expected: Within ${{ inputs.agree_degF }} °F
              source: nmcp's default
              mixed: ${{ round(vars.at.mixed_temp, 1) }} °F
              return: ${{ round(vars.at.return_temp, 1) }} °F
              cause: The outdoor damper does not shut, or one of the two sensors is off
              trade: Controls

          - id: valve
            for_each: filter(vars.valves, .role in unit.writable)
            as: valve
            key: valve.name
            steps:
              - let:
                  pump: ${{ valve.water }}_pump_status
                  water: ${{ valve.water }}_temp
              - id: plant
                use: parts/observe
                with:
                  reads: ${{ unit.reads }}
                  roles: [supply_temp]
                  once: ["${{ vars.pump }}", "${{ vars.water }}"]
                  seconds: 60
              - name: The plant can be read
                require: >-
                  (vars.pump in inputs.waive or vars.pump in steps.plant.result.values)
                  and (vars.water in inputs.waive or vars.pump not in inputs.waive and steps.plant.result.values[vars.pump] == 0
                  or vars.water in steps.plant.result.degF)
                else: inconclusive
                finding: >-
                  The ${{ valve.name }} valve was not tested, since the ${{ roleWords(vars.pump) }} or the ${{ roleWords(vars.water) }} could not be
                  read
              - name: The ${{ valve.name }} water is running
                require: >-
                  (vars.pump in inputs.waive or steps.plant.result.values[vars.pump] == 1)
                  and (vars.water in inputs.waive or valve.sign * (steps.plant.result.degF[vars.water] - valve.limit) >= 0)
                else: deferred
                finding: >-
                  The ${{ valve.name }} valve was not tested, since the ${{ vars.pump not in inputs.waive and steps.plant.result.values[vars.pump]
                  != 1 ? roleWords(valve.water) + " pump is off" : roleWords(valve.water) + " is at " +
                  string(round(steps.plant.result.degF[vars.water])) + " °F" }}. It needs the pump on and the water ${{ valve.sign > 0 ? "above" :
                  "below" }} ${{ valve.limit }} °F
              - name: The supply air can be read
                require: '"supply_temp" in steps.plant.result.degF'
                else: inconclusive
                finding: The ${{ valve.name }} valve was not tested, since the supply air temperature could not be measured
              - let:
                  from: ${{ steps.plant.result.degF.supply_temp }}
              # When this block ends, the valve goes back to the 0% that is held around it.
              - id: opened
                steps:
                  - id: open
                    call: nmcp.point.override
                    with:
                      ord: ${{ unit.writable[valve.role] }}
                      value: ${{ fromPercent(inputs.valve_percent, unit.ranges[valve.role]) }}
                    temporary: true
                  - id: seen
                    use: parts/observe
                    with:
                      reads: ${{ unit.reads }}
                      roles: ${{ vars.air }}
                      held: ${{ fromPairs([[valve.role, inputs.valve_percent]]) }}
                      goal: '${{ fromPairs([["unit", "°F"], [valve.sign > 0 ? "min" : "max", vars.from + valve.sign * (inputs.response_degF + 1)]]) }}'
                      seconds: ${{ inputs.step_minutes * 60 }}
                  - name: The ${{ valve.name }} valve moves the supply air
                    check: valve.sign * (steps.seen.result.degF.supply_temp - vars.from) >= inputs.response_degF
                    finding:
                      fail: >-
                        With the ${{ valve.name }} valve at ${{ inputs.valve_percent }}%, the supply air only went from ${{ round(vars.from, 1) }}
                        to ${{ round(steps.seen.result.degF.supply_temp, 1) }} °F, where it should ${{ valve.sign > 0 ? "rise" : "fall" }} by ${{
                        inputs.response_degF }} °F
                      inconclusive: With the ${{ valve.name }} valve open, the supply air temperature could not be measured
                    evidence:
                      expected: 'At least ${{ inputs.response_degF }} °F ${{ valve.sign > 0 ? "warmer" : "cooler" }} at ${{ inputs.valve_percent }}%'
                      source: nmcp's default
                      change: ${{ round(steps.seen.result.degF.supply_temp - vars.from, 1) }} °F
                      waited: ${{ steps.seen.result.seconds }} s
                      cause: The valve is stuck or reversed, or the coil is isolated
                      trade: Mechanical
              - id: again
                use: parts/observe
                with:
                  reads: ${{ unit.reads }}
                  roles: ${{ vars.air }}
                  held: ${{ fromPairs([[valve.role, 0]]) }}
                  goal: {min: "${{ vars.from - 0.5 }}", max: "${{ vars.from + 0.5 }}", unit: °F}
                  at_least: 120
                  seconds: ${{ inputs.step_minutes * 60 }}
              - name: The ${{ valve.name }} valve shuts again
                check: abs(steps.again.result.degF.supply_temp - vars.from) <= inputs.recovery_degF
                finding:
                  fail: >-
                    With the ${{ valve.name }} valve shut again, the supply air stays at ${{ round(steps.again.result.degF.supply_temp, 1) }} °F,
                    and was ${{ round(vars.from, 1) }} °F before it opened
                  inconclusive: With the ${{ valve.name }} valve shut again, the supply air temperature could not be measured
                evidence:
                  expected: Back within ${{ inputs.recovery_degF }} °F of ${{ round(vars.from, 1) }} °F
                  source: nmcp's default
                  supply: ${{ round(steps.again.result.degF.supply_temp, 1) }} °F
                  cause: The valve opens and does not close again
                  trade: Mechanical

      - id: released
        use: parts/observe
        with:
          reads: ${{ unit.reads }}
          roles: ${{ vars.air }}
          once: [supply_temp_sp]
          seconds: 600
          every: 30
      - name: Once released, it returns to its setpoint
        if: '"supply_temp_sp" in unit.reads'
        check: abs(steps.released.result.degF.supply_temp - steps.released.result.degF.supply_temp_sp) <= inputs.recovery_degF
        # A slow loop is no broken coil.
        marginal: "true"
        finding:
          marginal: >-
            Ten minutes after its release, the supply air is ${{ round(steps.released.result.degF.supply_temp, 1) }} °F against a setpoint of ${{
            round(steps.released.result.degF.supply_temp_sp, 1) }} °F
          inconclusive: Once released, the supply air temperature or its setpoint could not be measured
        evidence:
          expected: Within ${{ inputs.recovery_degF }} °F of ${{ round(steps.released.result.degF.supply_temp_sp, 1) }} °F after 10 min
          source: nmcp's default
          supply: ${{ round(steps.released.result.degF.supply_temp, 1) }} °F
          cause: The loop is slow, or short of heating or cooling
          trade: Controls

  - name: Every test ran to its end
    require: none(steps.units.items, .status == "failed")
    else: inconclusive
    finding: An error ended the test of ${{ steps.units.items | filter(.status == "failed") | map(.key) | join(", ") }}
outputs:
  conditions: ${{ steps.scope?.result.conditions ?? {} }}
