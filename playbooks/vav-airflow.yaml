version: 1
name: vav-airflow
description: Stroke each box's damper, then drive it to its maximum and minimum flow, and see that the air follows. Everything is restored.
inputs:
  equipment: {type: array, items: {type: string}, format: equipment, among: [boxes], default: [], description: The boxes to test; all if empty}
  skip: {type: array, items: {type: string}, format: equipment, default: [], description: Boxes to leave out}
  ahu: {type: string, format: equipment, among: [ahus], default: "", description: Only the boxes of this air handler}
  parallel: {type: integer, minimum: 1, default: 5, description: The most boxes under test at once}
  parallel_percent: {type: number, minimum: 0, maximum: 100, default: 25, description: "The same, as a percentage of an air handler's boxes"}
  longest_minutes: {type: number, minimum: 1, default: 45, description: When a box's test is given up and restored}
  stroke_seconds: {type: number, minimum: 0, default: 90, description: "The damper's travel time, where the site file gives none"}
  settle_seconds: {type: number, minimum: 60, default: 300, description: How long the controller may take to reach a flow}
  leak_seconds: {type: number, minimum: 0, default: 600, description: How long a closed damper must pass air before it fails}
  closed_percent: {type: number, minimum: 0, default: 10, description: "The most flow through a closed damper, % of maximum"}
  step_percent: {type: number, minimum: 0, default: 10, description: "The least flow that each opening step adds, % of maximum"}
  overflow_percent: {type: number, minimum: 100, default: 130, description: "The flow at which the open step ends early, % of maximum"}
  tolerance_percent: {type: number, minimum: 0, default: 10, description: "How far the flow may be from its setpoint, %"}
  tolerance_cfm: {type: number, minimum: 0, default: 30, description: "The same in cfm; the larger counts"}
  feedback_points: {type: number, minimum: 0, default: 5, description: How far the damper's feedback may be from its command}
  min_static: {type: number, minimum: 0, default: 1, description: "Inches of water below which low flow is not the box's fault"}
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
      writes: [damper_cmd]
      needs: [airflow]
      free: [airflow_sp]
      reads: [damper_position, duct_static]
      guards: [{role: electric_heat_status, max: 0, heat: electric}]
      design: [max_flow, min_flow]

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
          unit: ${{ box.units.airflow }}
          sp_unit: ${{ box.units?.airflow_sp ?? vars.unit }}
          most: ${{ box.design.max_flow }}
          closed_limit: ${{ round(vars.most * inputs.closed_percent / 100) }}
          step: ${{ round(vars.most * inputs.step_percent / 100) }}
          overflow: ${{ vars.most * inputs.overflow_percent / 100 }}
          least_tolerance: ${{ convert(inputs.tolerance_cfm, "cfm", vars.unit) }}
          enough_static: ${{ convert(inputs.min_static, "inWC", box.reads.duct_static.unit) ?? nil }}
          # The stroke, 30 s to settle and a minute of samples.
          travel: ${{ (box.design?.stroke_seconds ?? inputs.stroke_seconds) + 90 }}
      - id: baseline
        use: parts/observe
        with:
          reads: ${{ box.reads }}
          roles: [airflow]
          # No check reads it. It shows on the chart where the flow began.
          seconds: 30
          every: 30
          window: 2

      - id: damper
        steps:
          - id: stroke
            for_each:
              - percent: 0
                at_least: ${{ vars.travel }}
                at_most: ${{ vars.travel + inputs.leak_seconds }}
                goal:
                  max: ${{ vars.closed_limit }}
              - percent: 50
                at_least: 0
                at_most: ${{ vars.travel }}
                goal: {}
              - percent: 100
                at_least: 0
                at_most: ${{ vars.travel }}
                goal:
                  min: ${{ vars.overflow }}
            as: position
            key: position.percent
            steps:
              - id: move
                call: nmcp.point.override
                with:
                  ord: ${{ box.writable.damper_cmd }}
                  value: ${{ fromPercent(position.percent, box.ranges.damper_cmd) }}
                temporary: damper
              - id: seen
                use: parts/observe
                with:
                  reads: ${{ box.reads }}
                  roles: [airflow]
                  # The static tells why too little air flows, which a closed damper does not need.
                  once: '${{ position.percent == 0 ? ["damper_position"] : ["damper_position", "duct_static"] }}'
                  held:
                    damper_cmd: ${{ position.percent }}
                  goal: ${{ position.goal }}
                  at_least: ${{ position.at_least }}
                  seconds: ${{ position.at_most }}
                  only_window: true
              - name: The airflow can be read
                require: '"airflow" in (steps.seen?.result.values ?? {})'
                else: inconclusive
                finding: The airflow could not be measured with the damper at ${{ position.percent }}%
                ends: boxes
            outputs:
              values: ${{ steps.seen.result.values }}
              changes: ${{ steps.seen.result.changes.airflow }}
          - let:
              at: ${{ map(steps.stroke.result, .values) }}
              flows: ${{ map(vars.at, round(.airflow)) }}
              # Readings that differ between steps but stand still within them are old ones.
              lagging: ${{ spread(vars.flows) > 0 and all(steps.stroke.result, .changes < 2) }}
          - name: The closed damper shuts off the air
            check: vars.flows[0] <= vars.closed_limit
            inconclusive: vars.lagging
            finding:
              fail: The closed damper passes ${{ vars.flows[0] }} ${{ vars.unit }}, over the limit of ${{ vars.closed_limit }} ${{ vars.unit }}
              inconclusive: >-
                The airflow read ${{ vars.flows[0] }} ${{ vars.unit }} with the damper closed, but the station polls it too seldom to trust that
            evidence:
              expected: At most ${{ vars.closed_limit }} ${{ vars.unit }} (${{ inputs.closed_percent }}% of maximum)
              source: ASHRAE Guideline 36, at second hand
              flow: ${{ vars.flows[0] }} ${{ vars.unit }}
              cause: The damper leaks or does not close, or the flow sensor reads high
              action: Check the blade and its linkage. A reading that stays with the fan off is the sensor's offset
              trade: Mechanical
          - id: follows
            name: The airflow rises as the damper opens
            check: >-
              vars.flows[1] - vars.flows[0] >= vars.step
              and (vars.flows[2] - vars.flows[1] >= vars.step or min(vars.flows[1:]) > vars.most)
            inconclusive: vars.lagging or min(map(vars.at[1:], .duct_static)) < vars.enough_static
            finding:
              fail: >-
                The airflow ${{ vars.flows[0] - vars.flows[2] >= vars.step ? "falls" : spread(vars.flows) < vars.step ? "does not change" : "rises
                too little" }} as the damper opens: ${{ vars.flows[0] }} ${{ vars.unit }} closed, ${{ vars.flows[1] }} half open and ${{
                vars.flows[2] }} open
              inconclusive: >-
                The airflow read ${{ vars.flows[0] }} ${{ vars.unit }} closed, ${{ vars.flows[1] }} half open and ${{ vars.flows[2] }} open, but ${{
                vars.lagging ? "the station polls it too seldom" : ("the duct static of " + string(min(map(vars.at[1:], .duct_static))) + " " +
                box.reads.duct_static.unit + " is too low") ?? "the duct static was not read, which is needed" }} to judge the damper
            evidence:
              expected: At least ${{ vars.step }} ${{ vars.unit }} more at each step, until it is past the maximum
              source: nmcp's default, after Johnson Controls' box flow test
              closed: ${{ vars.flows[0] }} ${{ vars.unit }}
              half_open: ${{ vars.flows[1] }} ${{ vars.unit }}
              open: ${{ vars.flows[2] }} ${{ vars.unit }}
              duct_static: ${{ vars.at[2].duct_static }} ${{ box.reads.duct_static.unit }}
              cause: >-
                ${{ vars.lagging ? "The station polls the airflow too seldom to tell"
                : vars.flows[0] - vars.flows[2] >= vars.step ? "The actuator is reversed"
                : spread(vars.flows) < vars.step ? "The damper is stuck, or the flow sensor is frozen"
                : "The damper binds, or the duct is restricted" }}
              action: Watch the actuator and the damper's shaft through a full stroke
              trade: Controls
          - name: The feedback follows the command
            if: '"damper_position" in box.reads'
            # The open step may have ended early, in mid-travel.
            check: all(vars.at, abs(.damper_position - .damper_cmd) <= inputs.feedback_points or .damper_cmd > 50 and .airflow >= vars.overflow)
            inconclusive: steps.follows.result != "fail" and spread(map(vars.at, .damper_position)) == 0
            finding:
              fail: The damper feedback read ${{ join(map(vars.at, string(round(.damper_position)) + "%"), ", ") }} for commands of 0%, 50%, 100%
              inconclusive: >-
                ${{ all(vars.at, "damper_position" in #) ? "The damper feedback stayed at " + string(round(vars.at[0].damper_position)) + "% through
                the stroke, so the station may not be polling it" : "The damper feedback could not be read" }}
            evidence:
              expected: Within ${{ inputs.feedback_points }} points of 0, 50 and 100%
              source: nmcp's default
              feedback: ${{ join(map(vars.at, round(.damper_position)), ", ") }} %
              cause: The actuator is stuck or reversed, or its feedback is scaled wrongly or not polled
              action: Watch the actuator through a full stroke, and check the feedback's scale
              trade: Controls
        outputs:
          works: ${{ steps.follows.result == "pass" }}

      - id: control
        if: steps.damper?.result.works ?? false
        steps:
          - name: The flow setpoint can be written
            require: '"airflow_sp" in box.writable'
            else: skipped
            finding: The site file gives it no writable airflow setpoint, so only its damper was tested
          - id: setpoint
            for_each: [max, min]
            as: end
            steps:
              - let:
                  flow: ${{ box.design[end + "_flow"] }}
                  tolerance: ${{ round(max(vars.flow * inputs.tolerance_percent / 100, vars.least_tolerance)) }}
                  setpoint: ${{ round(convert(vars.flow, vars.unit, vars.sp_unit)) }}
              - id: set
                call: nmcp.point.override
                with:
                  ord: ${{ box.writable.airflow_sp }}
                  value: ${{ vars.setpoint }}
                temporary: control
              - id: seen
                use: parts/observe
                with:
                  reads: ${{ box.reads }}
                  roles: [airflow]
                  once: [damper_cmd, duct_static]
                  held:
                    airflow_sp: ${{ vars.setpoint }}
                  goal:
                    min: ${{ vars.flow - vars.tolerance / 2 }}
                    max: ${{ vars.flow + vars.tolerance / 2 }}
                  at_least: ${{ vars.travel }}
                  seconds: ${{ inputs.settle_seconds }}
                  only_window: true
              - let:
                  at: ${{ steps.seen?.result.values ?? {} }}
              - name: It holds its ${{ end }}imum flow
                check: abs(vars.at.airflow - vars.flow) <= vars.tolerance
                inconclusive: vars.at.airflow < vars.flow and vars.at.duct_static < vars.enough_static
                finding:
                  fail: >-
                    It delivers ${{ round(vars.at.airflow) }} ${{ vars.unit }} when set to its ${{ end }}imum of ${{ vars.flow }} ${{ vars.unit
                    }}${{ (", with the damper at " + string(round(vars.at.damper_cmd)) + "%") ?? "" }}
                  inconclusive: >-
                    ${{ "airflow" not in vars.at ? "The airflow could not be measured at its " + end + "imum setpoint" : "It delivers " +
                    string(round(vars.at.airflow)) + " of its " + end + "imum " + string(vars.flow) + " " + vars.unit + ", but the duct static " +
                    (("of " + string(vars.at.duct_static) + " " + box.reads.duct_static.unit + " is too low to blame the box") ?? "was not read") }}
                evidence:
                  expected: Its design ${{ end }}imum, ${{ vars.flow }} ± ${{ vars.tolerance }} ${{ vars.unit }}
                  source: nmcp's default
                  flow: ${{ round(vars.at.airflow) }} ${{ vars.unit }}
                  damper: ${{ round(vars.at.damper_cmd) }} %
                  duct_static: ${{ vars.at.duct_static }} ${{ box.reads.duct_static.unit }}
                  waited: ${{ steps.seen.result.seconds }} s
                  cause: >-
                    ${{ vars.at.duct_static < vars.enough_static ? "The duct static was too low to tell"
                    : vars.at.damper_cmd > 95 ? "The duct is restricted, or the box is too small"
                    : "The flow loop is badly tuned, or the damper leaks" }}
                  action: >-
                    ${{ vars.at.duct_static < vars.enough_static ? "Raise the duct static, and test it again"
                    : vars.at.damper_cmd > 95 ? "Look for a shut fire or balancing damper or crushed flex, and compare the box's size with its design flow"
                    : "Tune the flow loop, and look at the damper's blade and seals" }}
                  trade: Balancing
              # A starved box winds its loop up and cannot reach its own setpoint, so the later checks would blame the controller.
              - name: It gets enough air for the other checks
                require: not ((vars.at.damper_cmd > 95 and vars.at.airflow < vars.flow - vars.tolerance) ?? false)
                else: skipped
                finding: Its other flow checks were left out, since it is short of air with its damper wide open
                ends: control

      - id: released
        if: steps.control.status == "done"
        steps:
          - id: seen
            use: parts/observe
            with:
              reads: ${{ box.reads }}
              roles: [airflow]
              once: [airflow_sp, duct_static]
              seconds: ${{ inputs.settle_seconds }}
              every: 20
              # At minimum flow the tolerance is only twice a sensor's noise, so the median needs more samples.
              window: 7
              only_window: true
          - let:
              at: ${{ steps.seen?.result.values ?? {} }}
              own: ${{ round(convert(vars.at.airflow_sp, vars.sp_unit, vars.unit)) ?? nil }}
              tolerance: ${{ round(max((vars.own ?? 0) * inputs.tolerance_percent / 100, vars.least_tolerance)) }}
          - name: Once released, it follows its own setpoint
            check: abs(vars.at.airflow - vars.own) <= vars.tolerance
            inconclusive: vars.at.airflow < vars.own and vars.at.duct_static < vars.enough_static
            # Its setpoint is a moving target while the room recovers.
            marginal: abs(vars.at.airflow - vars.own) <= 2 * vars.tolerance
            finding:
              fail: >-
                Once released, it delivers ${{ round(vars.at.airflow) }} ${{ vars.unit }} against its own setpoint of ${{ vars.own }} ${{ vars.unit
                }}
              inconclusive: >-
                ${{ ("Once released, it delivers " + string(round(vars.at.airflow)) + " of " + string(round(vars.own)) + " " + vars.unit + ", but
                the duct static is too low, or was not read") ?? "Once released, its airflow or its setpoint could not be measured" }}
            evidence:
              expected: Its own setpoint, ${{ vars.own }} ± ${{ vars.tolerance }} ${{ vars.unit }}
              source: nmcp's default
              flow: ${{ round(vars.at.airflow) }} ${{ vars.unit }}
              cause: The controller kept the test's command, or cannot reach its setpoint
              action: Run override-audit on it, and compare its setpoint with the room's demand
              trade: Controls

  - name: Every test ran to its end
    require: none(steps.boxes.items, .status == "failed")
    else: inconclusive
    finding: An error ended the test of ${{ steps.boxes.items | filter(.status == "failed") | map(.key) | join(", ") }}
outputs:
  conditions: ${{ steps.scope?.result.conditions ?? {} }}
