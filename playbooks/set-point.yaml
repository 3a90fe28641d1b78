version: 1
name: set-point
description: Write a number to a point at level 10, and see that it takes effect. The write stays until it is rolled back or the station restarts.
inputs:
  equipment: {type: string, format: equipment, required_unless: ord, default: "", description: The equipment to change}
  role: {type: string, format: role, among: [adjustable], required_unless: ord, default: "", description: "Its setpoint or command, such as cooling_sp"}
  value: {type: number, description: "The new value, in the point's unit; for a role that is a position, 0 to 100"}
  tolerance: {type: number, minimum: 0, default: 0.05, description: How far the output may be from the value}
  wait: {type: string, format: duration, default: 30s, description: How long the output may take to follow}
  ord: {type: string, default: "", description: "In place of equipment and role, the ORD of any numeric writable point"}
steps:
  - name: The site file makes the point writable
    if: inputs.ord == ""
    require: (inputs.role in site.equipment[inputs.equipment].restore) ?? false
    finding: The site file gives ${{ inputs.equipment }} no ${{ inputs.role }} that can be written, so nothing was written
  - let:
      ord: '${{ inputs.ord != "" ? inputs.ord : site.equipment[inputs.equipment].points[inputs.role] ?? "" }}'
      range: ${{ site.equipment[inputs.equipment].ranges[inputs.role] ?? nil }}
      value: '${{ vars.range == nil ? inputs.value : fromPercent(inputs.value, vars.range) }}'
      tolerance: '${{ vars.range == nil ? inputs.tolerance : inputs.tolerance * abs(vars.range.high - vars.range.low) / 100 }}'
  - name: A position is from 0 to 100
    if: vars.range != nil
    require: 0 <= inputs.value <= 100
    finding: A position is from 0 to 100, not ${{ inputs.value }}, so nothing was written
  - id: point
    call: nmcp.component.read
    with:
      ord: ${{ vars.ord }}
  - name: The point takes a number
    require: steps.point.result.type == "NumericWritable"
    finding: The point is a ${{ steps.point.result.type }} and takes no number, so nothing was written
  - id: level_10
    use: parts/linked
    with:
      ord: ${{ vars.ord }}
      slot: in10
  - let:
      slots: ${{ steps.point.result.summary }}
      # Niagara prints no limit as -inf or +inf.
      limits: ${{ facets(vars.slots.facets ?? "") | toPairs() | filter(not (lower(#[1]) matches "^[-+]?inf")) | fromPairs() }}
      above: ${{ filter(1..9, point(vars.slots["in" + string(#)]).value != nil) }}
  - name: No logic drives level 10
    require: steps.level_10.result.links == 0
    finding: Logic drives level 10 and would replace the value, so nothing was written. Change it at the link's source
  - name: Nothing outranks level 10
    require: len(vars.above) == 0
    finding: Level ${{ vars.above[0] }} is held, and the value would take effect only on its release, so nothing was written
  - name: The point's limits can be read
    require: ((number(vars.limits.min ?? 0) + number(vars.limits.max ?? 0)) ?? nil) != nil
    else: inconclusive
    finding: The point's limits, ${{ vars.slots.facets }}, are not numbers, so nothing was written
  - name: The value is within the point's limits
    require: number(vars.limits.min ?? vars.value) <= vars.value <= number(vars.limits.max ?? vars.value)
    finding: ${{ vars.value }} is outside the point's limits, ${{ vars.slots.facets }}, so nothing was written
  - id: write
    # A station shows two decimals.
    if: point(vars.slots.in10).value != round(vars.value, 2)
    call: nmcp.point.write
    with:
      ord: ${{ vars.ord }}
      value: ${{ vars.value }}
  - id: polled
    use: parts/fresh
    with:
      points: [{role: output, ord: "${{ vars.ord }}"}]
  - id: output
    poll:
      every: 2s
      timeout: ${{ inputs.wait }}
      until: abs(number(result.raw) - vars.value) <= vars.tolerance
    steps:
      - id: afresh
        if: steps.polled.result.points[0]?.unpolled == true
        use: parts/afresh
        with:
          ord: ${{ vars.ord }}
      - id: read
        call: nmcp.point.read
        with:
          ord: ${{ vars.ord }}
    outputs:
      raw: ${{ steps.read.result.raw }}
  - name: The output follows the write
    check: not steps.output.timed_out and len(steps.polled.result.refused) == 0
    inconclusive: len(steps.polled.result.old) > 0 or not point(steps.output.result.raw).good
    finding:
      fail: The output shows ${{ steps.output.result.raw }}, not ${{ vars.value }}, after ${{ inputs.wait }}
      inconclusive: The output could not be read afresh, so it is not known whether it follows the write
    evidence:
      expected: ${{ vars.value }} ± ${{ vars.tolerance }} within ${{ inputs.wait }}
      before: ${{ vars.slots.out }}
      output: ${{ steps.output.result.raw }}
outputs:
  output: ${{ steps.output.result.raw }}
