cases:
  - name: A damper stuck at 0, 50 or 100% fails, and its neighbours pass
    boxes: 6
    faults: ["VAV-101:damper-stuck=0", "VAV-103:damper-stuck=50", "VAV_202:damper-stuck=100"]
    expect:
      verdicts: {VAV-101: fail, VAV-103: fail, VAV_202: fail, others: pass}
      checks:
        - {name: The airflow rises*, subject: VAV-101, verdict: fail, evidence: {cause: The damper is stuck*}}
        - {name: The airflow rises*, subject: VAV-103, verdict: fail, evidence: {cause: The damper is stuck*}}
        - {name: The feedback*, subject: VAV_202, verdict: fail}
      approvals: 1
  - name: A healthy building passes
    seeds: 20
    expect:
      verdicts: {VAV*12: skipped, others: pass}
      untouched: [VAV-112, VAV_212]
      approvals: 1
  - name: A metric building passes in the cold
    boxes: 2
    metric: true
    weather: cold
    expect:
      verdicts: {VAV*: pass}
  - name: A reversed actuator, a leak, an offset, a frozen sensor and a restricted duct
    boxes: 8
    faults: ["VAV-101:damper-reversed", "VAV-102:damper-leak=15", "VAV-103:flow-offset=200", "VAV-104:flow-frozen", "VAV_201:duct-restricted=60"]
    expect:
      verdicts: {VAV-10*: fail, VAV_201: fail, others: pass}
      checks:
        - {name: The airflow rises*, subject: VAV-101, verdict: fail, evidence: {cause: The actuator is reversed}}
        - {name: The closed damper*, subject: VAV-102, verdict: fail, finding: "The closed damper passes * cfm, over the limit of * cfm"}
        - {name: The closed damper*, subject: VAV-103, verdict: fail}
        - {name: The airflow rises*, subject: VAV-104, verdict: fail, evidence: {cause: "*flow sensor is frozen"}}
        - {name: It holds its maximum flow, subject: VAV_201, verdict: fail, evidence: {flow: "${{ abs(number(it) - 600) < 40 }}"}}
  - name: Low static is inconclusive, and a sensor that reads 20% high goes unseen
    boxes: 2
    faults: ["AHU-1:static-reset=0.5", "VAV_201:flow-reads-high=20"]
    expect:
      verdicts: {VAV-101: inconclusive, VAV_201: pass}
  - name: Levels 8 and 1 are left alone, and a stray level 10 is tested over
    boxes: 4
    faults: ["VAV-101:override=40", "VAV-102:emergency-override=40", "VAV_201:stray-write=40"]
    expect:
      verdicts: {VAV-10*: skipped, VAV_201: fail, VAV_202: pass}
      untouched: [VAV-101, VAV-102]
  - name: Old readings and slow writes are never a mechanical failure
    boxes: 6
    faults: ["VAV-101:unsubscribed", "VAV-102:slow-poll=300", "VAV-103:stale", "VAV_201:slow-writes=20", "VAV_202:down"]
    canned: [{tool: nmcp.component.invokeAction, with: {ord: "*/SA$2dF/proxyExt"}, error: Operation not permitted in read-only mode}]
    expect:
      verdicts: {VAV-10*: inconclusive, VAV_202: inconclusive, others: pass}
      checks: [{name: The station keeps*, subject: VAV-101, reason: airflow}, {name: The station keeps*, subject: VAV-102, reason: airflow}]
      untouched: [VAV-101, VAV-102, VAV-103, VAV_202]
  - name: A fan that stops aborts its own boxes only
    boxes: 4
    faults: ["AHU-1:fan-fails=5"]
    expect:
      verdicts: {VAV-101: aborted, VAV-102: deferred, others: pass}
      untouched: [VAV-102]
  - name: A controller that keeps the last value gets its own back, through kills
    boxes: 2
    faults: ["VAV-101/SAFLOW-SP:no-priority-array", "VAV_201/AirflowSp:no-priority-array", "VAV_201:slow-writes=20"]
    kills: 6
    expect:
      verdicts: {VAV*: pass}
  - name: Kills leave every point as found
    boxes: 4
    faults: ["VAV-102:damper-stuck=20"]
    kills: 8
    seeds: 3
    expect:
      verdicts: {VAV-102: fail, others: pass}
  - name: One air handler's boxes, less one
    boxes: 6
    inputs: {ahu: AHU-1, skip: [VAV-102]}
    expect:
      verdicts: {VAV-101: pass, VAV-102: skipped, VAV-103: pass}
      untouched: [VAV-102]
      writes: 10
  - name: A misspelt name is refused
    boxes: 2
    inputs: {equipment: [VAV-1O1]}
    expect:
      status: invalid
      error: did you mean "VAV-101"
      writes: 0
  - name: An airflow and a damper command that nothing polls are read afresh
    boxes: 2
    faults: ["VAV-101:unsubscribed", "VAV_201/DamperCmd:never-polled"]
    expect:
      verdicts: {VAV*: pass}
      approvals: 1
  - name: A reversed command is scaled, and its box passes
    boxes: 2
    site: testdata/ranges.site.yaml
    faults: ["VAV-101:damper-reversed"]
    expect:
      checks:
        - {name: The closed damper*, subject: VAV-101, verdict: pass}
        - {name: The airflow rises*, subject: VAV-101, verdict: pass}
  - name: A restricted duct is one finding, with an action
    boxes: 2
    faults: ["VAV-101:duct-restricted=60"]
    expect:
      verdicts: {VAV-101: fail, others: pass}
      checks:
        - {name: It holds its maximum flow, subject: VAV-101, verdict: fail, evidence: {action: Look for a shut*}}
        - {name: It gets enough air*, subject: VAV-101, verdict: skipped}
