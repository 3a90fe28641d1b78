inputs: {roles: [zone_temp]}
cases:
  - name: Every room is read, in its unit
    boxes: 2
    expect:
      outputs:
        rows:
          - {equipment: VAV-101, room: Office 101, unit: °F, status: ok, value: "${{ 60 < it < 80 }}"}
          - {equipment: VAV_201}
        unread: []
      writes: 0
  - name: A metric building keeps its units
    boxes: 2
    metric: true
    inputs: {equipment: [VAV-101]}
    expect:
      outputs:
        rows: [{unit: °C, value: "${{ 15 < it < 27 }}"}]
  - name: A dead sensor is in no row
    boxes: 4
    faults: ["VAV-101/ZN-T:open-sensor", "VAV-102/ZN-T:stale", "VAV_201:down"]
    expect:
      verdicts: {others: inconclusive}
      outputs:
        rows: [{equipment: VAV_202}]
        unread: [{equipment: VAV-101}, {equipment: VAV-102}, {equipment: VAV_201}]
  - name: So is one that the station calls ok
    boxes: 2
    canned:
      - {tool: nmcp.point.read, with: {ord: "*/VAV$2d101/points/ZN$2dT"}, result: {raw: "0.00 {ok}"}}
    expect:
      verdicts: {others: inconclusive}
      outputs:
        rows: [{equipment: VAV_201}]
        unread: [{equipment: VAV-101, why: "*implausible*"}]
  - name: A point that nothing polls is read afresh, and a state is 1 or 0
    boxes: 2
    inputs: {roles: [max_flow_sp, fan_status], ahu: AHU-1}
    expect:
      outputs:
        rows:
          - {equipment: AHU-1, value: "${{ it in [0, 1] }}"}
          - {equipment: VAV-101, value: 1000, unit: cfm}
  - name: Named equipment that has none of the roles is inconclusive
    boxes: 2
    inputs: {roles: [duct_static], equipment: [AHU-1, VAV-101]}
    expect:
      verdicts: {others: inconclusive}
      outputs:
        rows: [{equipment: AHU-1}]
