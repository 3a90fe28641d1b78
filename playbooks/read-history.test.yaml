inputs: {roles: [zone_temp], equipment: [VAV-101]}
cases:
  - name: A day is summed up, with samples
    boxes: 2
    inputs: {every_minutes: 360}
    expect:
      outputs:
        rows: [{equipment: VAV-101, unit: °F, min: "${{ it > 55 }}", max: "${{ it < 85 }}", coverage_percent: "${{ it > 95 }}"}]
        samples: ${{ len(it) == 4 }}
        unread: []
      writes: 0
  - name: Several pages are read to their end, in the point's unit
    boxes: 2
    metric: true
    inputs: {hours: 144}
    expect:
      outputs:
        rows: [{unit: °C, mean: "${{ 15 < it < 27 }}", coverage_percent: "${{ it > 95 }}", last_minutes_ago: "${{ it <= 15 }}"}]
        samples: []
  - name: A state gives the share of the time that it was on
    boxes: 2
    inputs: {roles: [fan_status], equipment: [AHU-1], hours: 120}
    expect:
      outputs:
        rows: [{min: 0, max: 1, mean: "${{ 0.1 < it < 0.9 }}"}]
  - name: A dead sensor is in no row
    boxes: 2
    faults: ["VAV-101/ZN-T:open-sensor"]
    inputs: {equipment: []}
    expect:
      verdicts: {others: inconclusive}
      outputs:
        rows: [{equipment: VAV_201}]
        unread: [{equipment: VAV-101}]
  - name: A role with no history is unread
    boxes: 2
    inputs: {roles: [max_flow_sp]}
    expect:
      verdicts: {others: inconclusive}
      outputs:
        rows: []
        unread: [{why: "*has no history"}]
