version: 1
name: vav-reheat
description: At each box's heating flow, shut its reheat and look for a leak, open it and look for a rise, then shut it again. Everything is restored.
inputs:
  equipment: {type: array, items: {type: string}, format: equipment, among: [boxes], default: [], description: The boxes to test; all if empty}
  skip: {type: array, items: {type: string}, format: equipment, default: [], description: Boxes to leave out}
  ahu: {type: string, format: equipment, among: [ahus], default: "", description: Only the boxes of this air handler}
  parallel: {type: integer, minimum: 1, default: 5, description: The most boxes under test at once}
  parallel_percent: {type: number, minimum: 0, maximum: 100, default: 25, description: "The same, as a percentage of an air handler's boxes"}
  longest_minutes: {type: number, minimum: 1, default: 45, description: When a box's test is given up and restored}
  electric: {type: boolean, default: false, description: Also test electric heat}
  leak_degF: {type: number, minimum: 0, default: 5, description: "The most that the discharge may be above the supply air with the heat off, °F"}
  leak_minutes: {type: number, minimum: 5, default: 15, description: How long the coil must stay warm before it fails}
  rise_degF: {type: number, minimum: 0, default: 15, description: "The rise that passes, where the site file gives no reheat_rise, °F"}
  rise_percent: {type: number, minimum: 0, default: 80, description: "The rise that passes, % of the site file's reheat_rise"}
  marginal_degF: {type: number, minimum: 0, default: 5, description: "The rise below which it fails, °F"}
  recovery_degF: {type: number, minimum: 0, default: 3, description: "How near the discharge must come back to its closed reading, °F"}
  step_minutes: {type: number, minimum: 2, default: 10, description: "How long the rise may take, and then the recovery"}
  flow_percent: {type: number, minimum: 0, maximum: 100, default: 30, description: "How far the airflow may be from the heating flow, %"}
  min_water_degF: {type: number, default: 110, description: "The coolest hot water with which to test, °F"}
  max_discharge_degF: {type: number, default: 120, description: "The discharge temperature that aborts the test, °F"}
  limits: {type: object, additionalProperties: {type: number}, default: {}, description: "Other limits for the standard guards: min_mixed, min_supply, max_supply, min_zone, max_zone, static_percent, max_static"}
  waive: {type: array, items: {type: string}, format: role, default: [], description: "Guards to do without, by role, such as smoke_alarm"}
steps:
  - id: scope
    use: parts/choose
    with:
      from: ${{ site.boxes }}
      equipment: ${{ inputs.equipment }}
      skip: ${{ inputs.skip }}
      ahu: ${{ inputs.ahu }}
      limits: ${{ inputs.limits }}
      waive: ${{ inputs.waive }}
      scales: true
      parallel: ${{ inputs.parallel }}
      parallel_percent: ${{ inputs.parallel_percent }}
      writes: [airflow_sp]
      needs: [discharge_temp, supply_temp, airflow]
      free: [reheat_cmd, electric_heat_cmd, damper_cmd]
      reads: [hot_water_temp]
      # Cold water would hide a leak.
      guards:
        - {role: hot_water_pump_status, min: 1, heat: hot_water}
        - {role: hot_water_temp, min: "${{ inputs.min_water_degF }}", unit: °F, heat: hot_water}
        - {role: discharge_temp, max: "${{ inputs.max_discharge_degF }}", unit: °F}
      design: [heating_flow]
      unsuited: >-
        ${{ site.boxes | map([.name, .heat == "none" ? "It has no reheat to test"
        : .heat == "electric" and not inputs.electric ? "Its heat is electric, which is tested only when the input electric is on"
        : .heat == "unknown" ? ""
        : (.heat == "electric" ? "electric_heat_cmd" : "reheat_cmd") not in .restore ? "The site file gives it no writable heat command"
        : ""]) | filter(#[1] != "") | fromPairs() }}

  - id: boxes
    for_each: steps.scope?.result.equipment ?? []
    as: box
    key: box.name
    parallel: ${{ steps.scope?.result.parallel ?? 1 }}
    stagger: 20s
    max_failures: all
    timeout: ${{ inputs.longest_minutes }}m
    guard:
      every: 30s
      steps:
        - id: guards
          use: parts/guards
          with:
            guards: ${{ box.guards }}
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
          heat: '${{ box.heat == "electric" ? "electric_heat_cmd" : "reheat_cmd" }}'
          unit: ${{ box.units.airflow }}
          flow: ${{ box.design.heating_flow }}
          slack: ${{ vars.flow * inputs.flow_percent / 100 }}
          setpoint: ${{ round(convert(vars.flow, vars.unit, box.units?.airflow_sp ?? vars.unit)) }}
          design_rise: ${{ (convert(box.design.reheat_rise, box.units.discharge_temp, "°F") - convert(0, box.units.discharge_temp, "°F")) ?? nil }}
          needed: ${{ round(vars.design_rise * inputs.rise_percent / 100, 1) ?? inputs.rise_degF }}
      # Restored in reverse: the heat first, and the air second.
      - id: air
        call: nmcp.point.override
        with:
          ord: ${{ box.writable.airflow_sp }}
          value: ${{ vars.setpoint }}
        temporary: true
      - id: shut
        call: nmcp.point.override
        with:
          ord: ${{ box.writable[vars.heat] }}
          value: ${{ fromPercent(0, box.ranges[vars.heat]) }}
        temporary: true
      - id: flowing
        use: parts/observe
        with:
          reads: ${{ box.reads }}
          roles: [airflow]
          once: [supply_temp]
          held: ${{ fromPairs([["airflow_sp", vars.setpoint], [vars.heat, 0]]) }}
          goal:
            min: ${{ vars.flow - vars.slack / 2 }}
            max: ${{ vars.flow + vars.slack / 2 }}
          seconds: 300
      - name: The air flows at the heating value
        require: (abs(steps.flowing.result.values.airflow - vars.flow) <= vars.slack and "supply_temp" in steps.flowing.result.degF) ?? false
        else: inconclusive
        finding: >-
          The reheat was not tested. ${{ (let flow = steps.flowing.result.values.airflow; abs(flow - vars.flow) <= vars.slack ? "The supply air
          temperature could not be measured" : "It delivers " + string(round(flow)) + " " + vars.unit + " when set to its heating flow of " +
          string(vars.flow) + " " + vars.unit + ", so run vav-airflow on it first") ?? "The airflow could not be measured" }}

      # A coil that starts hot is still warm after five minutes, so this may pass early and never fails early.
      - id: closed
        use: parts/observe
        with:
          reads: ${{ box.reads }}
          roles: [discharge_temp]
          once: [supply_temp, hot_water_temp]
          held: ${{ fromPairs([[vars.heat, 0]]) }}
          goal:
            max: ${{ steps.flowing.result.degF.supply_temp + inputs.leak_degF / 2 }}
            unit: °F
          at_least: 300
          seconds: ${{ inputs.leak_minutes * 60 }}
      - name: The temperatures can be read
        require: 'all(["discharge_temp", "supply_temp"], # in (steps.closed?.result.degF ?? {}))'
        else: inconclusive
        finding: The discharge or supply air temperature could not be measured, so the reheat was not tested
      - let:
          shut: ${{ steps.closed.result.degF }}
          gain: ${{ round(vars.shut.discharge_temp - vars.shut.supply_temp, 1) }}
      - name: With the heat off, the air is not warmed
        check: vars.gain <= inputs.leak_degF
        inconclusive: steps.closed.result.seconds < inputs.leak_minutes * 60 - 15
        finding:
          fail: >-
            With the heat off, the air is still warmed by ${{ vars.gain }} °F, from ${{ round(vars.shut.supply_temp, 1) }} to ${{
            round(vars.shut.discharge_temp, 1) }} °F
          inconclusive: >-
            With the heat off, the air was ${{ vars.gain }} °F warmer than the supply, but only ${{ round(steps.closed.result.seconds / 60) }} min
            were watched
        evidence:
          expected: At most ${{ inputs.leak_degF }} °F above the supply air, within ${{ inputs.leak_minutes }} min
          source: ASHRAE Guideline 36, at second hand
          difference: ${{ vars.gain }} °F
          discharge: ${{ round(vars.shut.discharge_temp, 1) }} °F
          supply: ${{ round(vars.shut.supply_temp, 1) }} °F
          waited: ${{ steps.closed.result.seconds }} s
          cause: The valve leaks or is stuck open, or the discharge sensor reads high
          action: Shut the coil's isolation valve. If the air cools, mend the control valve
          trade: Mechanical

      # When this block ends, the heat goes back to the 0% that is held around it.
      - id: heating
        guard:
          every: 30s
          steps:
            - id: air
              use: parts/read
              with:
                points: '${{ box.heat == "electric" ? [box.reads.airflow] : [] }}'
            - name: Air flows over the electric heater
              require: box.heat != "electric" or (steps.air.result.values.airflow >= vars.flow - vars.slack) ?? false
              else: inconclusive
              finding: >-
                The electric heat was left off, since the airflow ${{ ("is only " + string(round(steps.air.result.values.airflow)) + " " +
                vars.unit) ?? "cannot be read" }}
        steps:
          - id: open
            call: nmcp.point.override
            with:
              ord: ${{ box.writable[vars.heat] }}
              value: ${{ fromPercent(100, box.ranges[vars.heat]) }}
            temporary: true
          - id: seen
            use: parts/observe
            with:
              reads: ${{ box.reads }}
              roles: [discharge_temp]
              once: [supply_temp, hot_water_temp, airflow]
              held: ${{ fromPairs([[vars.heat, 100]]) }}
              goal:
                min: ${{ vars.shut.discharge_temp + vars.needed + 2 }}
                unit: °F
              seconds: ${{ inputs.step_minutes * 60 }}
          - let:
              rise: ${{ round(steps.seen.result.degF.discharge_temp - steps.seen.result.degF.supply_temp - vars.gain, 1) ?? nil }}
          - id: rises
            name: With the heat on, the air is warmed
            check: vars.rise >= vars.needed
            marginal: vars.rise >= inputs.marginal_degF
            finding:
              fail: >-
                With the heat at 100%, the air ${{ vars.rise > 0 ? "warms by only " + string(vars.rise) + " °F" : "does not warm at all" }}, where
                ${{ vars.needed }} °F is needed
              inconclusive: With the heat on, the discharge or supply air temperature could not be measured
            evidence:
              expected: A rise of at least ${{ vars.needed }} °F within ${{ inputs.step_minutes }} min
              source: nmcp's default
              rise: ${{ vars.rise }} °F
              flow: ${{ round(steps.seen.result.values.airflow) }} ${{ vars.unit }}
              hot_water: ${{ round(steps.seen.result.degF.hot_water_temp) }} °F
              waited: ${{ steps.seen.result.seconds }} s
              cause: >-
                ${{ box.heat == "electric" ? "An element, a contactor or a cut-out is open"
                : vars.rise < inputs.marginal_degF ? "The valve is stuck, or the coil is isolated or air-bound"
                : "The coil is fouled, or short of water" }}
              trade: Mechanical
        outputs:
          cold: ${{ steps.rises.result == "fail" }}

      # The air stays on for at least two minutes, which an electric heater needs.
      - id: cooling
        use: parts/observe
        with:
          reads: ${{ box.reads }}
          roles: [discharge_temp]
          once: [supply_temp]
          held: ${{ fromPairs([[vars.heat, 0]]) }}
          goal:
            max: ${{ vars.shut.discharge_temp + inputs.recovery_degF / 2 }}
            unit: °F
          at_least: 120
          seconds: ${{ inputs.step_minutes * 60 }}
      - let:
          left: ${{ round(steps.cooling.result.degF.discharge_temp - steps.cooling.result.degF.supply_temp - vars.gain, 1) ?? nil }}
      - name: With the heat off again, the air cools
        if: steps.heating.status == "done"
        check: vars.left <= inputs.recovery_degF
        finding:
          fail: >-
            With the heat off again, the air is still ${{ vars.left }} °F warmer than before, after ${{ round(steps.cooling.result.seconds / 60) }}
            min
          inconclusive: With the heat off again, the discharge or supply air temperature could not be measured
        evidence:
          expected: Back within ${{ inputs.recovery_degF }} °F of the closed reading, within ${{ inputs.step_minutes }} min
          source: nmcp's default
          difference: ${{ vars.left }} °F
          waited: ${{ steps.cooling.result.seconds }} s
          cause: The valve opens and does not close again
          trade: Mechanical
    outputs:
      cold: ${{ box.heat == "hot_water" and (steps.heating?.result.cold ?? false) }}

  - id: plant
    steps:
      - name: The hot water reaches the boxes
        require: count(steps.boxes.result, .cold) <= max(2, len(steps.boxes.result) / 2)
        finding: >-
          ${{ count(steps.boxes.result, .cold) }} of ${{ len(steps.boxes.result) }} boxes gave no heat. Look at the plant and the
          risers' isolation valves before the boxes
  - name: Every test ran to its end
    require: none(steps.boxes.items, .status == "failed")
    else: inconclusive
    finding: An error ended the test of ${{ steps.boxes.items | filter(.status == "failed") | map(.key) | join(", ") }}
outputs:
  conditions: ${{ steps.scope?.result.conditions ?? {} }}
