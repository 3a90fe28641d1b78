inputs: {points: testdata/points.csv, schedule: testdata/boxes.csv}
cases:
  - name: A missing point, a wrong unit and swapped limits fail on their rows
    boxes: 4
    faults: ["VAV-101/SA-F:missing-point", "VAV-102:wrong-unit", "VAV_201:limits-swapped"]
    expect:
      verdicts: {VAV-10*: fail, VAV_201: fail, others: pass}
      checks:
        - {name: Its maximum airflow is as scheduled, subject: VAV_201, verdict: fail, evidence: {row: 6}}
        - {name: Its minimum flow*, subject: VAV_201, verdict: fail}
      outputs:
        rows: '${{ map(filter(it, .result != "matched"), [.row, .result]) == [[5, "missing"], [7, "different unit"]] }}'
      writes: 0
  - name: A missing point and a wrong unit read as what was found
    boxes: 4
    inputs:
      points: [{equipment: VAV-101, point: ZN-CO3}, {equipment: VAV-102, point: ZN-T, unit: On/Off}, {equipment: AHU-1, point: SF-S, unit: psi}]
      schedule: []
    expect:
      verdicts: {VAV-10*: fail, AHU-1: fail, others: pass}
      checks:
        - {name: Each point is as listed, subject: VAV-101, finding: "ZN-CO3 is listed, but missing from the station"}
        - {name: Each point is as listed, subject: VAV-102, finding: "ZN-T is in °F in the station, but is listed in On/Off"}
        - {name: Each point is as listed, subject: AHU-1, finding: "SF-S has no unit in the station, but is listed in psi"}
  - name: The names of a point's states are no wrong unit
    boxes: 4
    inputs:
      points:
        - {equipment: AHU-1, point: SF-S, type: BI, unit: On/Off, row: 2}
        - {equipment: AHU-1, point: SF-S, unit: Normal / Alarm, row: 3}
        - {equipment: AHU-1, point: SF-C, unit: START-STOP, row: 4}
        - {equipment: AHU-1, point: SF-C, unit: 0/1, row: 5}
        - {equipment: AHU-1, point: SF-C, unit: no units, row: 6}
        - {equipment: VAV-102, point: OCC-MODE, unit: Day/Night}
        - {equipment: VAV-102, point: DPR-O, unit: "% open"}
      schedule: []
    expect:
      verdicts: {others: pass}
  - name: With no file, nothing is compared and the run is no pass
    boxes: 2
    inputs: {points: [], schedule: []}
    expect:
      verdicts: {VAV*: pass, AHU*: pass, Plant: pass, others: inconclusive}
      checks: [{name: There is a list*, verdict: inconclusive, finding: "Nothing was compared, since no point list or box schedule was given*"}]
  - name: A healthy building passes
    boxes: 4
    seeds: 20
    expect:
      verdicts: {others: pass}
      outputs:
        rows: '${{ len(it) == 9 and all(it, .result == "matched") }}'
        unlisted: '${{ "VAV-101/CLG-SP" in it and "VAV-101/ZN-T" not in it }}'
  - name: A metric station is compared in the schedule's units
    boxes: 4
    metric: true
    inputs: {points: []}
    expect:
      verdicts: {others: pass}
      checks: [{name: Its maximum airflow*, subject: VAV-101, verdict: pass}]
  - name: Equipment that is not there, a wrong type and a wrong flow
    boxes: 2
    inputs:
      points: [{equipment: VAV-10, point: ZN-T}, {equipment: VAV-101, point: DPR-O, type: AI}, {equipment: AHU-1, point: DA-T, type: UI}]
      schedule: [{equipment: VAV_201, max_flow: 850}]
    expect:
      verdicts: {VAV-10: fail, AHU-1: inconclusive, VAV-101: fail, VAV_201: fail, others: pass}
      checks: [{name: Each point is as listed, subject: VAV-101, evidence: {finding: different type}}]
  - name: An object mapped twice is marginal, and a controller that is down never passes
    boxes: 4
    faults: ["VAV_201:down"]
    canned:
      - {tool: nmcp.component.read, with: {ord: "*VAV$2d101/points/SA$2dF/proxyExt"}, result: {summary: {objectId: "analogInput:1"}}}
    expect:
      verdicts: {VAV-101: marginal, VAV_201: inconclusive, others: pass}
  - name: A row that gives no value, or lacks a limit that others give, never passes
    boxes: 4
    inputs:
      points: []
      schedule: [{equipment: VAV-101}, {equipment: VAV-102, heat: 69}, {equipment: VAV_201, max_flow: 1000}]
    expect:
      verdicts: {VAV-101: inconclusive, VAV-102: inconclusive, others: pass}
      checks:
        - {name: Its row of the schedule*, subject: VAV-102, verdict: inconclusive, evidence: {lacks: [max_flow]}}
  - name: Limits that the station will not read are unread, and never zero
    boxes: 4
    canned: [{tool: nmcp.component.invokeAction, with: {action: forceRead}, error: Operation not permitted in read-only mode}]
    expect:
      verdicts: {VAV*: inconclusive, others: pass}
      checks: [{name: Its maximum airflow*, subject: VAV-101, verdict: inconclusive}, {name: Its minimum flow*, subject: VAV-101, verdict: inconclusive}]
