version: 1
name: set-point
description: Write a number to a point at level 10, and see that it takes effect. The write stays until it is rolled back or the station restarts.
inputs:
  ord: {type: string, description: The numeric writable point}
  value: {type: number, description: "The new value, in the point's unit"}
  tolerance: {type: number, minimum: 0, default: 0.05, description: How far the output may be from the value}
  wait: {type: string, format: duration, default: 30s, description: How long the output may take to follow}
steps:
  - id: point
    call: nmcp.component.read
    with:
      ord: ${{ inputs.ord }}
  - name: The point takes a number
    require: steps.point.result.type == "NumericWritable"
    reason: It is a ${{ steps.point.result.type }}, so nothing was written
  - id: level_10
    use: parts/linked
    with:
      ord: ${{ inputs.ord }}
      slot: in10
  - let:
      slots: ${{ steps.point.result.summary }}
      # Niagara prints no limit as -inf or +inf.
      limits: ${{ facets(vars.slots.facets ?? "") | toPairs() | filter(not (lower(#[1]) matches "^[-+]?inf")) | fromPairs() }}
      above: ${{ filter(1..9, point(vars.slots["in" + string(#)]).value != nil) }}
  - name: No logic drives level 10
    require: steps.level_10.result.links == 0
    reason: A link would replace the value, so nothing was written. Change it at the link's source
  - name: Nothing outranks level 10
    require: len(vars.above) == 0
    reason: Level ${{ vars.above[0] }} is held, and the value would take effect only on its release, so nothing was written
  - name: The value is within the point's limits
    require: number(vars.limits.min ?? inputs.value) <= inputs.value <= number(vars.limits.max ?? inputs.value)
    reason: Its facets are ${{ vars.slots.facets }}, so nothing was written
  - id: write
    # A station shows two decimals.
    if: point(vars.slots.in10).value != round(inputs.value, 2)
    call: nmcp.point.write
    with:
      ord: ${{ inputs.ord }}
      value: ${{ inputs.value }}
  - id: polled
    use: parts/fresh
    with:
      points: [{role: output, ord: "${{ inputs.ord }}"}]
  - id: output
    poll:
      every: 2s
      timeout: ${{ inputs.wait }}
      until: abs(number(result.raw) - inputs.value) <= inputs.tolerance
    steps:
      - id: afresh
        if: steps.polled.result.points[0]?.unpolled == true
        use: parts/afresh
        with:
          ord: ${{ inputs.ord }}
      - id: read
        call: nmcp.point.read
        with:
          ord: ${{ inputs.ord }}
    outputs:
      raw: ${{ steps.read.result.raw }}
  - name: The output follows the write
    check: not steps.output.timed_out and len(steps.polled.result.refused) == 0
    inconclusive: len(steps.polled.result.old) > 0 or not point(steps.output.result.raw).good
    evidence:
      expected: ${{ inputs.value }} ± ${{ inputs.tolerance }} within ${{ inputs.wait }}
      before: ${{ vars.slots.out }}
      output: ${{ steps.output.result.raw }}
outputs:
  output: ${{ steps.output.result.raw }}
