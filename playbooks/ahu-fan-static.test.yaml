answers:
  - {step: attended, answer: true}
cases:
  - name: A weak fan fails at full load, and passes at low load
    faults: ["AHU-1:fan-weak=70", "AHU-1:full-load", "AHU-2:fan-weak=70"]
    weather: cold
    expect:
      verdicts: {AHU-1: fail, AHU-2: pass}
      checks: [{name: The static holds as found, subject: AHU-1, verdict: fail, evidence: {duct_static: "${{ abs(number(it) - 0.6) < 0.15 }}"}}]
      approvals: 1
  - name: A healthy building passes
    seeds: 20
    expect:
      verdicts: {AHU*: pass}
      approvals: 1
  - name: Its own boxes bring a weak fan to full load
    boxes: 6
    faults: ["AHU-1:fan-weak=70"]
    weather: cold
    inputs: {load_boxes: 3}
    expect:
      verdicts: {AHU-1: fail, AHU-2: pass}
      checks: [{name: "*boxes at their maximum", subject: AHU-1, verdict: fail}]
  - name: The stop test finds a stuck status, and tells an offset from a leak
    boxes: 4
    faults: ["AHU-2:fan-status-stuck", "VAV-101:flow-offset=200", "VAV-102:damper-leak=15"]
    inputs: {stop_test: true}
    expect:
      verdicts: {AHU-2: fail, VAV-101: fail, others: pass}
      checks: [{name: The status shows*, subject: AHU-2, verdict: fail, evidence: {cause: The status switch*}}]
  - name: The unit is not stopped against a person's word, in a metric building
    boxes: 2
    metric: true
    inputs: {stop_test: true, equipment: [AHU-1]}
    answers: [{step: attended, answer: false}]
    expect:
      checks: [{name: A person allows the stop, subject: AHU-1, verdict: skipped}]
      writes: 2
  - name: An unsubscribed sensor that the station will not read is inconclusive
    boxes: 2
    faults: ["AHU-1/DA-P:unsubscribed"]
    canned: [{tool: nmcp.component.invokeAction, with: {action: forceRead}, error: Operation not permitted in read-only mode}]
    expect:
      verdicts: {AHU-1: inconclusive, AHU-2: pass}
      untouched: [AHU-1]
  - name: Kills leave every point as found
    boxes: 2
    inputs: {equipment: [AHU-1], stop_test: true}
    kills: 5
    seeds: 3
    expect:
      verdicts: {others: pass}
  - name: The stop test reads afresh an airflow that nothing polls
    boxes: 2
    faults: ["VAV-101:unsubscribed"]
    inputs: {stop_test: true, equipment: [AHU-1]}
    expect:
      verdicts: {AHU-1: pass, VAV-101: pass}
