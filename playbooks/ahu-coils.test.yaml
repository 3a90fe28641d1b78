cases:
  - name: A 10% leak of either valve fails
    boxes: 2
    faults: ["AHU-1:valve-leak=10", "AHU-2:heating-valve-leak=10"]
    expect:
      verdicts: {AHU*: fail}
      checks:
        - {name: Shut coils*, subject: AHU-1, verdict: fail, evidence: {change: "${{ abs(number(it) + 6.5) < 0.5 }}", cause: The cooling*}}
        - {name: Shut coils*, subject: AHU-2, verdict: fail, evidence: {change: "${{ abs(number(it) - 7.4) < 0.5 }}", cause: The heating*}}
      approvals: 1
  - name: A healthy building passes
    seeds: 20
    expect:
      verdicts: {AHU*: pass}
      approvals: 1
  - name: A supply sensor 3.6 °F high is marginal and 7.2 °F fails, with the cause left open
    boxes: 2
    faults: ["AHU-1:supply-bias=3.6", "AHU-2:supply-bias=7.2"]
    expect:
      verdicts: {AHU-1: marginal, AHU-2: fail}
      checks: [{name: Shut coils*, subject: AHU-2, evidence: {cause: "*leaks, or*sensor is off"}}]
  - name: A stuck valve fails on its own unit, in a metric building
    boxes: 2
    metric: true
    faults: ["AHU-2:heating-valve-stuck=0"]
    expect:
      verdicts: {AHU-1: pass, AHU-2: fail}
      checks: [{name: The heating valve moves*, subject: AHU-2, verdict: fail}]
  - name: Cold weather defers it
    boxes: 2
    weather: cold
    expect:
      verdicts: {AHU*: deferred}
      writes: 0
  - name: With the hot water off, that valve is deferred; a sensor that the station will not read is inconclusive
    boxes: 2
    faults: ["Plant:hot-water-off", "AHU-2:unsubscribed"]
    canned: [{tool: nmcp.component.invokeAction, with: {action: forceRead}, error: Operation not permitted in read-only mode}]
    expect:
      verdicts: {AHU-1: deferred, AHU-2: inconclusive}
      untouched: [AHU-2]
  - name: Smoke aborts it
    boxes: 2
    faults: ["AHU-1:smoke=15"]
    expect:
      verdicts: {AHU-1: aborted, AHU-2: pass}
  - name: Kills leave every point as found
    boxes: 2
    inputs: {equipment: [AHU-1]}
    kills: 5
    seeds: 3
    expect:
      verdicts: {AHU-1: pass}
