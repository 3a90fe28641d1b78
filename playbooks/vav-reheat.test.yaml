cases:
  - name: A valve stuck shut, half or fully open gives no rise
    boxes: 4
    faults: ["VAV-101:valve-stuck=0", "VAV-102:valve-stuck=50", "VAV_201:valve-stuck=100"]
    expect:
      verdicts: {VAV-10*: fail, VAV_201: fail, VAV_202: pass, others: [pass, fail]}
      checks:
        - {name: With the heat on*, subject: VAV-101, verdict: fail}
        - {name: With the heat on*, subject: VAV-102, verdict: fail}
        - {name: With the heat on*, subject: VAV_201, verdict: fail}
      approvals: 1
  - name: A healthy building passes
    seeds: 20
    expect:
      verdicts: {VAV*09: skipped, VAV*10: skipped, VAV*11: skipped, VAV*12: skipped, others: pass}
      approvals: 1
  - name: A 5% leak fails, and a coil at 30% is marginal
    boxes: 4
    faults: ["VAV-101:valve-leak=5", "VAV_202:coil-capacity=30"]
    expect:
      verdicts: {VAV-101: fail, VAV_202: marginal, others: pass}
      checks:
        - {name: "With the heat off, *", subject: VAV-101, verdict: fail, evidence: {difference: "${{ abs(number(it) - 9.9) < 1 }}"}}
        - {name: With the heat on*, subject: VAV_202, verdict: marginal, evidence: {rise: "${{ abs(number(it) - 11) < 1 }}"}}
  - name: With the plant off it is deferred
    boxes: 2
    faults: ["Plant:hot-water-off", "VAV-101:valve-leak=5"]
    expect:
      verdicts: {VAV*: deferred}
      writes: 0
  - name: Levels 8 and 1 are left alone
    boxes: 4
    faults: ["VAV-101/HTG-O:override=40", "VAV-102:emergency-override=40"]
    expect:
      verdicts: {VAV-10*: skipped, others: pass}
      untouched: [VAV-101, VAV-102]
  - name: Old readings are never a mechanical failure
    boxes: 2
    faults: ["VAV-101/DA-T:unsubscribed", "VAV_201/DischargeTemp:slow-poll=300"]
    canned: [{tool: nmcp.component.invokeAction, with: {ord: "*/DA$2dT/proxyExt"}, error: Operation not permitted in read-only mode}]
    expect:
      verdicts: {VAV*: inconclusive}
      checks: [{name: The station keeps*, subject: VAV-101, reason: discharge air temperature}, {name: The station keeps*, subject: VAV_201, reason: discharge air temperature}]
      writes: 0
  - name: Electric heat is tested when asked for, in a metric building
    metric: true
    weather: cold
    inputs: {equipment: [VAV-110, VAV_201, VAV_210], electric: true}
    expect:
      verdicts: {VAV*: pass}
  - name: Kills leave every point as found
    boxes: 2
    faults: ["VAV-101:valve-stuck=0"]
    kills: 6
    seeds: 3
    expect:
      verdicts: {VAV-101: fail, others: pass}
  - name: A discharge sensor that nothing polls is read afresh, and tells a good valve from a stuck one
    boxes: 2
    faults: ["VAV-101/DA-T:never-polled", "VAV_201/DischargeTemp:unsubscribed", "VAV_201:valve-stuck=0"]
    expect:
      verdicts: {VAV-101: pass, VAV_201: fail}
      approvals: 1
