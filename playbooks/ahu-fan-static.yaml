version: 1
name: ahu-fan-static
description: >-
  See that each air handler holds its duct static and follows a step in its setpoint. If asked, load it with its boxes, and
  stop it to prove its status and the sensors' zero. Everything is restored.
inputs:
  equipment: {type: array, items: {type: string}, format: equipment, among: [ahus], default: [], description: The air handlers to test; all if empty}
  skip: {type: array, items: {type: string}, format: equipment, default: [], description: Air handlers to leave out}
  ahu: {type: string, format: equipment, among: [ahus], default: "", description: Only this air handler}
  parallel: {type: integer, minimum: 1, default: 1, description: The most air handlers under test at once}
  longest_minutes: {type: number, minimum: 1, default: 90, description: When a unit's test is given up and restored}
  step_percent: {type: number, exclusiveMinimum: 0, maximum: 50, default: 20, description: How far the setpoint is lowered}
  step_minutes: {type: number, minimum: 2, default: 5, description: How long the static may take to settle}
  tolerance_percent: {type: number, minimum: 0, default: 10, description: "How far the static may be from its setpoint, %"}
  tolerance_inches: {type: number, minimum: 0, default: 0.05, description: "The same in inches of water; the larger counts"}
  max_setpoint_inches: {type: number, minimum: 0, default: 2.5, description: "The highest setpoint that the approval covers, inches of water"}
  load_boxes: {type: integer, minimum: 0, default: 0, description: "How many of its boxes to drive to their maximum, and then their minimum"}
  stop_test: {type: boolean, default: false, description: "Also stop the unit, with a person there"}
  proof_seconds: {type: number, minimum: 0, default: 90, description: "How long the status may take to follow, with polling"}
  stopped_minutes: {type: number, minimum: 1, default: 10, description: How long the unit stays off}
  zero_inches: {type: number, minimum: 0, default: 0.1, description: "The most static with the fan off, inches of water"}
  zero_flow_percent: {type: number, minimum: 0, default: 10, description: "The most box flow with the fan off, % of maximum"}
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
      writes: [duct_static_sp]
      needs: [duct_static, fan_status]
      free: [fan_speed_cmd, fan_cmd, enable_cmd]
      unsuited: >-
        ${{ site.ahus | filter("duct_static" not in .units or .units.duct_static != (.units?.duct_static_sp ?? ""))
        | map([.name, "The site file does not give its duct static pressure and that setpoint in one unit (duct_static, duct_static_sp)"]) | fromPairs() }}

  - id: units
    for_each: steps.scope?.result.equipment ?? []
    as: unit
    key: unit.name
    parallel: ${{ inputs.parallel }}
    max_failures: all
    steps:
      - let:
          unit: ${{ unit.units.duct_static }}
          boxes: >-
            ${{ site.equipment[unit.name].boxes | map(site.equipment[#])
            | filter(.name not in inputs.skip and "max_flow" in .design and "airflow" in .points) }}
          holds:
            reads: ${{ unit.reads }}
            unit: ${{ unit.units.duct_static }}
            minutes: ${{ inputs.step_minutes }}
            percent: ${{ inputs.tolerance_percent }}
            inches: ${{ inputs.tolerance_inches }}
      - id: running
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
          - id: found
            use: parts/static-holds
            with: {test: "${{ vars.holds }}", when: as found}
          - name: The setpoint can be stepped
            require: (0 < steps.found.result.setpoint <= convert(inputs.max_setpoint_inches, "inWC", vars.unit)) ?? false
            else: inconclusive
            finding: >-
              The static setpoint was not stepped, since it ${{ ("is " + string(round(steps.found.result.setpoint, 2)) + " " + vars.unit + ", and
              the approval covers only those above 0 and up to " + string(inputs.max_setpoint_inches) + " inH2O") ?? "could not be read" }}
          - id: stepped
            steps:
              - id: step
                for_each: [lowered, put back]
                steps:
                  - let:
                      setpoint: '${{ round(steps.found.result.setpoint * (item == "lowered" ? 1 - inputs.step_percent / 100 : 1), vars.unit == "Pa" ? 0 : 2) }}'
                  - id: set
                    call: nmcp.point.override
                    with:
                      ord: ${{ unit.writable.duct_static_sp }}
                      value: ${{ vars.setpoint }}
                    within:
                      value: {minimum: 0, maximum: '${{ round(convert(inputs.max_setpoint_inches, "inWC", vars.unit), 2) }}'}
                    temporary: stepped
                  - id: holds
                    use: parts/static-holds
                    with:
                      test: ${{ vars.holds }}
                      when: with its setpoint ${{ item }}
                      held:
                        duct_static_sp: ${{ vars.setpoint }}
          - id: loaded
            if: inputs.load_boxes > 0
            steps:
              - id: load
                for_each: [max, min]
                as: end
                steps:
                  - id: box
                    for_each: >-
                      vars.boxes | filter(not .protected and .heat in ["hot_water", "none"] and "airflow_sp" in .writable
                      and "min_flow" in .design and .units?.airflow_sp == .units?.airflow) | take(inputs.load_boxes)
                    as: box
                    key: box.name
                    stagger: 4s
                    steps:
                      - id: set
                        call: nmcp.point.override
                        with:
                          ord: ${{ box.writable.airflow_sp }}
                          value: ${{ box.design[end + "_flow"] }}
                        temporary: loaded
                  - name: The boxes reach that flow
                    wait: 3m
                  - id: holds
                    use: parts/static-holds
                    with:
                      test: ${{ vars.holds }}
                      when: with its boxes at their ${{ end }}imum

      - id: proof
        if: inputs.stop_test and steps.running.status == "done"
        steps:
          - name: It can be stopped through its own interlocks
            require: '"enable_cmd" in unit.writable and true in unit.active.enable_cmd'
            else: skipped
            finding: The unit was not stopped, since the site file gives it no writable enable command that is true when it runs
          - id: attended
            ask: >-
              Are you at ${{ unit.name }}, with its heat and compressors off, and may it stop for ${{ inputs.stopped_minutes }} minutes?${{
              len(unit.protected_boxes) > 0 ? " It feeds protected rooms: " + join(map(unit.protected_boxes, site.equipment[#].room + " (" + # + ")"), ", ") + "." : "" }}
          - name: A person allows the stop
            require: steps.attended.result
            else: skipped
            finding: The unit was not stopped, since the person there said no
          - id: stopped
            timeout: ${{ inputs.longest_minutes }}m
            guard:
              every: 30s
              steps:
                - id: guards
                  use: parts/guards
                  with:
                    guards: ${{ filter(unit.guards, .role != "fan_status") }}
                - name: The guards can be read
                  require: steps.guards.result.unread == ""
                  else: inconclusive
                  finding: ${{ steps.guards.result.unread }}
                - name: The conditions allow the test
                  require: steps.guards.result.tripped == ""
                  else: deferred
                  finding: ${{ steps.guards.result.tripped }}
            steps:
              - id: stop
                call: nmcp.point.override
                with:
                  ord: ${{ unit.writable.enable_cmd }}
                  value: false
                temporary: true
              - id: status
                use: parts/observe
                with:
                  reads: ${{ unit.reads }}
                  roles: [fan_status]
                  held: {enable_cmd: 0}
                  goal: {max: 0}
                  seconds: ${{ inputs.proof_seconds }}
                  every: 5
                  window: 1
              - id: still
                use: parts/observe
                with:
                  reads: ${{ unit.reads }}
                  roles: [duct_static, fan_status]
                  held: {enable_cmd: 0}
                  seconds: ${{ inputs.stopped_minutes * 60 }}
                  every: 30
              - id: polled
                use: parts/fresh
                with:
                  points: '${{ map(vars.boxes, ({role: .name, ord: .points.airflow})) }}'
              - id: flows
                use: parts/read
                with:
                  points: ${{ steps.polled.result.points }}
              - let:
                  zero: ${{ round(convert(inputs.zero_inches, "inWC", vars.unit), 2) }}
              - name: The status shows that the fan has stopped
                check: steps.status.result.values.fan_status == 0
                finding:
                  fail: The fan status still shows on, ${{ steps.status.result.seconds }} s after the unit was told to stop
                  inconclusive: The fan status could not be read after the unit was told to stop
                evidence:
                  expected: Off within ${{ inputs.proof_seconds }} s
                  source: nmcp's default
                  waited: ${{ steps.status.result.seconds }} s
                  cause: >-
                    ${{ steps.still.result.values.duct_static < vars.zero ? "The status switch is stuck or set too low"
                    : "The fan runs on: it is in hand, or ignores the enable" }}
                  trade: Controls
              - name: The static reads zero with the fan off
                check: abs(steps.still.result.values.duct_static) < vars.zero
                inconclusive: steps.still.result.values.fan_status == 1
                finding:
                  fail: The duct static reads ${{ steps.still.result.values.duct_static }} ${{ vars.unit }} with the fan off
                  inconclusive: >-
                    ${{ ("The duct static reads " + string(round(steps.still.result.values.duct_static, 2)) + " " + vars.unit + ", but the fan is
                    not known to have stopped") ?? "The duct static could not be measured with the unit stopped" }}
                evidence:
                  expected: Under ${{ vars.zero }} ${{ vars.unit }}
                  source: nmcp's default
                  duct_static: ${{ steps.still.result.values.duct_static }} ${{ vars.unit }}
                  cause: The sensor needs zeroing
                  trade: Controls
            outputs:
              # Flow means nothing unless the air has stopped.
              boxes: >-
                ${{ (abs(steps.still.result.values.duct_static) < vars.zero
                ? map(vars.boxes, ({name: .name, flow: get(steps.flows.result.values, .name),
                remedy: .name in steps.polled.result.old ? steps.polled.result.remedy : nil})) : []) ?? [] }}
          - id: restart
            if: steps.stopped.status != "skipped"
            steps:
              - id: status
                use: parts/observe
                with:
                  reads: ${{ unit.reads }}
                  roles: [fan_status]
                  goal: {min: 1}
                  seconds: ${{ inputs.step_minutes * 60 }}
                  window: 1
              - name: The fan starts again
                check: steps.status.result.values.fan_status == 1
                finding:
                  fail: The fan has not started, ${{ inputs.step_minutes }} min after its release
                  inconclusive: It is not known whether the fan started again, since its status could not be read. Go and look at it
                evidence:
                  expected: On within ${{ inputs.step_minutes }} min of its release
                  source: nmcp's default
                  waited: ${{ steps.status.result.seconds }} s
                  cause: A safety has tripped, or the schedule has ended
                  action: The unit is off. Go and look at it now
                  trade: Controls
              - id: holds
                use: parts/static-holds
                with: {test: "${{ vars.holds }}", when: after the restart}
        outputs:
          boxes: ${{ steps.stopped?.result.boxes ?? [] }}
    outputs:
      boxes: ${{ steps.proof?.result.boxes ?? [] }}

  - id: boxes
    for_each: flatten(map(steps.units.result, .boxes))
    as: seen
    key: seen.name
    steps:
      - let:
          box: ${{ site.equipment[seen.name] }}
          limit: ${{ round(vars.box.design.max_flow * inputs.zero_flow_percent / 100) }}
      - name: The station keeps its airflow fresh
        require: seen.remedy == nil
        else: inconclusive
        finding: Its zero was not checked, since the station polls its airflow seldom or never. ${{ seen.remedy }}
      - name: The airflow reads zero with the fan off
        check: abs(seen.flow) < vars.limit
        finding:
          fail: The airflow reads ${{ round(seen.flow) }} ${{ vars.box.units?.airflow ?? "" }} with the fan off
          inconclusive: The airflow could not be measured with the fan off
        evidence:
          expected: Under ${{ vars.limit }} ${{ vars.box.units?.airflow ?? "" }}
          source: ASHRAE Guideline 36, at second hand
          flow: ${{ round(seen.flow) }} ${{ vars.box.units?.airflow ?? "" }}
          cause: The flow sensor has an offset, or is frozen
          action: Zero the sensor, then run vav-airflow again
          trade: Controls

  - name: Every test ran to its end
    require: none(steps.units.items, .status == "failed")
    else: inconclusive
    finding: An error ended the test of ${{ steps.units.items | filter(.status == "failed") | map(.key) | join(", ") }}
outputs:
  conditions: ${{ steps.scope?.result.conditions ?? {} }}
