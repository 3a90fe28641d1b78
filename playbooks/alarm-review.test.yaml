cases:
  - name: A chattering alarm is flagged, and nothing is acknowledged
    boxes: 2
    faults: ["VAV-101:chattering-alarm"]
    expect:
      verdicts: {VAV-101: fail, others: pass}
      checks:
        - {name: No alarm is a nuisance, subject: VAV-101, verdict: fail}
        - {name: No alarm is neglected, subject: VAV-101, verdict: marginal}
      outputs: {top: '${{ it[0].point == "ZN-T" and it[0].alarms > 160 and number(it[0].now) > 60 }}'}
      writes: 0
  - name: A healthy building passes
    boxes: 2
    seeds: 20
    expect:
      verdicts: {AHU-2: pass, others: pass}
  - name: A class that the station lacks is named, and nothing passes
    boxes: 2
    inputs: {classes: [critcal]}
    expect:
      verdicts: {others: inconclusive}
      checks: [{name: The station has the chosen alarm classes, verdict: inconclusive}]
  - name: A class is found in any letter case
    boxes: 2
    inputs: {classes: [maintenance]}
    expect:
      outputs: {top: '${{ len(it) > 0 }}'}
  - name: Only the sources asked for are acknowledged, once
    boxes: 2
    faults: ["VAV-101:chattering-alarm"]
    inputs: {acknowledge: Filter, equipment: [AHU-2]}
    expect:
      checks: [{name: "*are acknowledged", subject: AHU-2, verdict: pass, evidence: {acknowledged: 2}}]
      writes: [{tool: nmcp.alarm.ack, with: {sourceOrd: "*/FilterAlarm/AlarmExt"}}]
    again: {writes: 0, checks: []}
  - name: Life safety is never acknowledged, whatever it is called
    boxes: 2
    faults: ["AHU-1/LT-A:chattering-alarm"]
    inputs: {acknowledge: range}
    expect:
      verdicts: {AHU-1: fail, others: pass}
      checks: [{name: It is no life safety alarm, subject: AHU-1, verdict: skipped}]
      writes: 0
  - name: A full list is incomplete, so nothing passes
    boxes: 4
    faults: ["VAV-101:chattering-alarm", "VAV-102:chattering-alarm", "VAV_201:chattering-alarm", "VAV_202:chattering-alarm"]
    expect:
      verdicts: {VAV*: fail, others: inconclusive}
      outputs: {complete: false}
  - name: In the older spellings the source is the point itself
    boxes: 2
    older_spellings: true
    faults: ["VAV-101:chattering-alarm"]
    inputs: {acknowledge: Filter}
    expect:
      verdicts: {VAV-101: fail, others: pass}
      outputs: {top: '${{ it[0].point == "ZN-T" and number(it[0].now) > 60 }}'}
      writes: [{tool: nmcp.alarm.ack, with: {sourceOrd: "*/FilterAlarm"}}]
  - name: A point that is stale is shown as unread
    boxes: 2
    faults: ["VAV-101:chattering-alarm", "VAV-101:stale"]
    expect:
      verdicts: {VAV-101: fail, others: pass}
      outputs: {top: '${{ it[0].now == "unread (stale)" }}'}
