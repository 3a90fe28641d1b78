version: 1
name: parts/sensor-histories
description: Judge every sensor of the site file by its history, where there is no live value.
inputs:
  equipment: {type: array, items: {type: string}, description: Only this equipment; all if empty}
  skip: {type: array, items: {type: string}, description: Equipment to leave out}
  ahu: {type: string, description: Only this air handler and its boxes}
  days: {type: integer, description: How many days to review}
  until: {type: string, description: When they end}
  plausible: {type: object, description: "By role, a range as {low, high, unit} in place of the role's own"}
  min_coverage: {type: number, default: 80, description: "The share of that time which a pass needs, in percent"}
steps:
  - id: scope
    use: parts/narrow
    with:
      from: ${{ values(site.equipment ?? {}) }}
      equipment: ${{ inputs.equipment }}
      skip: ${{ inputs.skip }}
      ahu: ${{ inputs.ahu }}
  - id: period
    use: parts/period
    with:
      until: ${{ inputs.until }}
      days: ${{ inputs.days }}
  - id: equipment
    for_each: steps.scope.result.equipment
    as: each
    key: each.name
    steps:
      - id: week
        record: outputs
        steps:
          - id: trends
            use: parts/trends
            with:
              equipment: ${{ each }}
              # Setpoints help to tell the unit of a temperature that has none, and the fan and damper to tell a frozen sensor.
              roles: >-
                ${{ filter(keys(each.points), (site.roles[#].quantity ?? "state") not in ["state", "percent"]
                or # in ["fan_status", "fan_cmd", "fan_speed_cmd", "damper_cmd"]) }}
              from: ${{ steps.period.result.from }}
              to: ${{ steps.period.result.to }}
              plausible: ${{ inputs.plausible }}
        outputs:
          sensors: ${{ steps.trends.result.sensors }}
      - id: sensors
        for_each: steps.week.result.sensors
        as: sensor
        key: sensor.label
        steps:
          - let:
              covered: ${{ sensor.coverage >= inputs.min_coverage }}
              problem: >-
                ${{ sensor.defect ?? (not vars.covered ? {cause: sensor.lack.why, action: sensor.lack.action}
                : not sensor.bounded ? {cause: "Its unit is not known", action: "Give the point a unit in the site file"} : nil) }}
          - name: Its ${{ sensor.label }} is plausible
            check: vars.problem == nil
            inconclusive: sensor.defect == nil
            finding:
              fail: Its ${{ sensor.label }} sensor ${{ sensor.defect.says }} ${{ sensor.defect.measured }}
              inconclusive: Its ${{ sensor.label }} could not be judged. ${{ vars.problem.cause }}
            evidence:
              expected: ${{ sensor.expected }}
              reading: ${{ sensor.defect.measured }}
              coverage_percent: ${{ sensor.coverage }}
              cause: ${{ vars.problem.cause }}
              action: ${{ vars.problem.action }}
outputs:
  period: ${{ steps.period.result.text }}
