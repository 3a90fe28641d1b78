version: 1
name: parts/plausible
description: Check the live reading of each of some equipment's sensors against its role's plausible range.
inputs:
  equipment: {type: object, description: An entry of the site file}
  readings: {type: array, description: "Its points, each with ord, raw and good"}
  plausible: {type: object, description: "By role, a range as {low, high, unit} in place of the role's own"}
steps:
  - id: bound
    use: parts/points
    with:
      equipment: ${{ inputs.equipment }}
      roles: ${{ keys(inputs.equipment.points) }}
  - id: each
    for_each: filter(steps.bound.result.points, .measured or .role in inputs.plausible)
    as: p
    key: p.label
    steps:
      - let:
          sensor: ${{ find(inputs.readings, .ord == p.ord) }}
          range: ${{ inputs.plausible[p.role] ?? p.plausible }}
          # A temperature with no unit is judged in both, and has a verdict only where they agree.
          units: '${{ [unit(p.unit)] ?? (p.quantity == "temperature" ? ["°F", "°C"] : []) }}'
          values: '${{ map(vars.units, convert(number(vars.sensor.raw), #, vars.range.unit)) ?? [] }}'
          inside: '${{ count(vars.values, vars.range.low <= # <= vars.range.high) }}'
          problem: >-
            ${{ len(vars.values) == 0 ? {cause: "The point that the site file names was not found, or gives no number", action: "Correct its path in the site file"}
            : vars.inside == 0 ? {cause: "The sensor is open, shorted or not installed, or its scale or unit is wrong",
              action: "Check the sensor and its wiring. If none is installed, unbind the role in the site file"}
            : vars.inside < len(vars.values) ? {cause: "Its unit is not known", action: "Give the point a unit in the site file"}
            : nil }}
      - name: Its ${{ p.label }} is plausible
        # A sensor that has failed or is unread is one finding, not two.
        if: len(vars.units) > 0 and (vars.sensor == nil or vars.sensor.good)
        check: vars.problem == nil
        inconclusive: len(vars.values) == 0 or vars.inside > 0
        finding:
          fail: >-
            Its ${{ p.label }} reads ${{ len(vars.values) == 1 ? string(round(vars.values[0], 1)) + " " + vars.range.unit : number(vars.sensor.raw)
            }}, outside the plausible ${{ vars.range.low }} to ${{ vars.range.high }} ${{ vars.range.unit }}
          inconclusive: >-
            Its ${{ p.label }} ${{ len(vars.values) == 0 ? "was not found, or gives no number" : "reads " + string(number(vars.sensor.raw)) + " with
            no unit, which is plausible in only one of °F and °C" }}
        evidence:
          expected: From ${{ vars.range.low }} to ${{ vars.range.high }} ${{ vars.range.unit }}
          reading: '${{ len(vars.values) == 1 ? string(round(vars.values[0], 1)) + " " + vars.range.unit : vars.sensor.raw }}'
          cause: ${{ vars.problem.cause }}
          action: ${{ vars.problem.action }}
