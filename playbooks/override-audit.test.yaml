cases:
  - name: Level 8, level 1 and a stray level 10 are all found
    boxes: 6
    faults: ["VAV-101:override=40", "VAV-102:emergency-override=0", "VAV_201/ReheatCmd:stray-write=25", "AHU-2/SF-C:override=0"]
    expect:
      verdicts: {VAV-101: fail, VAV-102: fail, VAV_201: marginal, AHU-2: fail, others: pass}
      checks:
        - {name: Every operator override*, subject: VAV-101, finding: DPR-O is held at 40% by an operator override*, verdict: fail, evidence: {level: 8, value: 40, expires: never}}
        - {name: No point has an emergency*, subject: VAV-102, finding: DPR-O is held at 0% by an emergency override*, verdict: fail, evidence: {level: 1, value: 0, severity: critical}}
        - {name: No point has a leftover write, subject: VAV_201, verdict: marginal, evidence: {level: 10, value: 25}}
        - {name: Every operator override*, subject: AHU-2, finding: SupplyFanCmd is held at off*, verdict: fail, evidence: {value: false}}
      writes: 0
  - name: A healthy building passes, its schedule's links at level 10 included
    boxes: 2
    seeds: 20
    expect:
      verdicts: {AHU-1: pass, Plant: pass, others: pass}
      outputs: {overrides: []}
  - name: It reaches the last of 200 boxes
    boxes: 200
    faults: ["VAV_2100:override"]
    site: testdata/empty.site.yaml
    expect:
      verdicts: {VAV_2100: fail, VAV-1100: pass, others: pass}
      outputs: {points: 2548}
  - name: A write hidden under an override, a timer and a hand switch
    boxes: 4
    faults: ["VAV-101:override=40", "VAV-101:stray-write=10", "VAV-102:timed-override=90", "VAV_201:hand-switch"]
    expect:
      verdicts: {VAV-101: fail, VAV-102: fail, VAV_201: marginal, others: pass}
      outputs:
        overrides:
          - {equipment: VAV-101, level: 8, after_release: level 10}
          - {equipment: VAV-101, level: 10, after_release: the controller}
          - {equipment: VAV-102, level: 8, expires: "*UTC"}
  - name: A sanction covers level 8 until its date, and never level 1
    boxes: 6
    faults: ["VAV-101:override", "VAV-102:override", "VAV-103:emergency-override"]
    inputs:
      sanctioned:
        - {equipment: vav 101, point: DPR_O, reason: Balancing, until: 2999-01-01}
        - {equipment: VAV-102, point: DPR-O, reason: Lapsed, until: 2020-01-01}
        - {equipment: VAV-103, point: DPR-O, reason: Not allowed}
    expect:
      verdicts: {VAV-101: pass, VAV-102: fail, VAV-103: fail, others: pass}
      checks:
        - {name: Every operator override*, subject: VAV-101, verdict: pass, evidence: {sanctioned: Balancing}}
  - name: The inputs narrow the scope
    boxes: 6
    faults: ["VAV-101:override", "VAV-102:override", "VAV_201:override"]
    inputs: {ahu: AHU-1, skip: [VAV-102]}
    expect:
      verdicts: {VAV-101: fail, AHU-1: pass, others: pass}
  - name: A misspelt name is refused
    boxes: 2
    inputs: {equipment: [VAV-101, VAV-1O1]}
    expect:
      status: invalid
      error: did you mean "VAV-101"
  - name: A point that cannot be read is inconclusive
    boxes: 2
    canned:
      - {tool: nmcp.component.read, with: {ord: "*VAV_201/points/DamperCmd"}, error: No answer}
    expect:
      verdicts: {VAV_201: inconclusive, others: pass}
  - name: A root that is refused is inconclusive
    boxes: 2
    inputs: {roots: ["station:|slot:/Drivers", "station:|slot:/Logic"]}
    expect:
      verdicts: {"*": pass, others: inconclusive}
      checks:
        - {name: Everything in scope was reached, verdict: inconclusive, evidence: {unreached: [{ord: "*/Logic"}]}}
  - name: A station with shorter lists is still searched whole
    boxes: 2
    faults: ["VAV_201:override"]
    canned:
      - {tool: nmcp.equipment.status, result: {limit: 30, count: 0, devices: []}}
    expect:
      verdicts: {VAV_201: fail, others: pass}
      outputs: {points: 79}
  - name: A controller that is down does not pass
    boxes: 4
    faults: ["MSTP1:down"]
    expect:
      verdicts: {VAV-10*: inconclusive, others: pass}
  - name: A hand switch on a point that nothing polls is found by reading it afresh
    boxes: 2
    faults: ["VAV-101/DA-T:never-polled", "VAV-101/DA-T:hand-switch", "VAV_201/DischargeTemp:never-polled"]
    expect:
      verdicts: {VAV-101: marginal, others: pass}
  - name: A stale point that the station will not read does not pass
    boxes: 2
    faults: ["VAV-101/DA-T:never-polled"]
    canned: [{tool: nmcp.component.invokeAction, with: {action: forceRead}, error: Operation not permitted in read-only mode}]
    expect:
      verdicts: {VAV-101: inconclusive, others: pass}
      checks: [{name: No read-only point*, subject: VAV-101, evidence: {unread: [DA-T]}}]
