inputs: {equipment: [VAV-101], role: damper_cmd, value: 100}
cases:
  - name: A damper is held and released under one approval, through kills
    boxes: 2
    kills: 3
    expect:
      verdicts: {VAV-101: pass}
      approvals: 1
      writes: [{tool: nmcp.point.override, with: {ord: "*VAV$2d101/points/DPR$2dO", value: 100}}]
  - name: A healthy building passes
    boxes: 2
    seeds: 20
    inputs: {equipment: [VAV-101, VAV_201], role: reheat_cmd, value: 30}
    expect:
      verdicts: {VAV*: pass}
  - name: A balancer's setting, which has no priority array, comes back
    boxes: 2
    faults: ["VAV-101:slow-writes=20"]
    inputs: {role: min_flow_sp, value: 600, minutes: 2}
    kills: 6
    seeds: 5
    expect:
      verdicts: {VAV-101: pass}
  - name: A state is held, and released by the action auto
    boxes: 2
    inputs: {equipment: [AHU-1], role: occupied_cmd, value: true}
    expect:
      verdicts: {AHU-1: pass}
  - name: An operator's override and a protected room are left alone
    faults: ["VAV-101:override=40"]
    inputs: {equipment: [VAV-101, VAV-112]}
    expect:
      verdicts: {VAV*: skipped}
      writes: 0
  - name: A safety is never overridden
    boxes: 2
    inputs: {equipment: [AHU-1], role: freeze_alarm, value: false}
    expect:
      status: invalid
      error: does not take freeze_alarm
      writes: 0
  - name: A position past 100% is refused
    boxes: 2
    inputs: {value: 150}
    expect:
      verdicts: {others: inconclusive}
      writes: 0
  - name: Tripped smoke defers it, whatever follows the status
    boxes: 2
    canned:
      - {tool: nmcp.point.read, with: {ord: "*/SMOKE$2dA"}, result: {value: "true", status: ok, raw: "true {ok} state=normal"}}
    expect:
      verdicts: {VAV-101: deferred}
      checks: [{name: The conditions allow the test, subject: VAV-101, reason: smoke alarm has tripped}]
      writes: 0
  - name: Smoke aborts it in the older spellings
    boxes: 2
    older_spellings: true
    faults: ["AHU-1:smoke=5"]
    expect:
      verdicts: {VAV-101: aborted}
      checks: [{name: The conditions allow the test, subject: VAV-101, reason: smoke alarm has tripped}]
  - name: A safety whose text is not understood is unread, and never off
    boxes: 2
    canned:
      - {tool: nmcp.point.read, with: {ord: "*/SMOKE$2dA"}, result: {value: Rauch, status: ok, raw: "Rauch {ok}"}}
    expect:
      verdicts: {VAV-101: inconclusive}
      checks: [{name: The guards can be read, subject: VAV-101, reason: "smoke alarm cannot be read (Rauch {ok})"}]
      writes: 0
  - name: A safety that its controller calls unreliable is unread
    boxes: 2
    canned:
      - {tool: nmcp.point.read, with: {ord: "*/LT$2dA"}, result: {value: "false", status: ok, raw: "false {ok} reliability=openLoop"}}
    expect:
      verdicts: {VAV-101: inconclusive}
      writes: 0
  - name: A safety that nothing polls is read afresh each time, and so still aborts it
    boxes: 2
    faults: ["AHU-1/SMOKE-A:never-polled", "AHU-1/OA-H:never-polled", "AHU-1:smoke=5"]
    inputs: {waive: [fan_status]}
    expect:
      verdicts: {VAV-101: aborted}
      checks: [{name: The conditions allow the test, subject: VAV-101, reason: smoke alarm has tripped}]
      outputs: {conditions: '${{ "could not be read" not in values(it) }}'}
      approvals: 1
      writes: 1
  - name: A safety that nothing polls, and that the station will not read, stops it even though it says ok
    boxes: 2
    faults: ["AHU-1/SMOKE-A:unsubscribed"]
    canned: [{tool: nmcp.component.invokeAction, with: {action: forceRead}, error: Operation not permitted in read-only mode}]
    expect:
      verdicts: {VAV-101: inconclusive}
      checks: [{name: The station keeps*, subject: VAV-101, reason: history extension}]
      writes: 0
  - name: Levels that cannot be read are not taken for empty
    boxes: 2
    site: testdata/one-box.site.yaml
    canned: [{tool: nmcp.component.read, with: {ord: "*/DPR$2dO"}, error: No answer}]
    expect:
      verdicts: {VAV-101: inconclusive}
      checks: [{name: Its priority levels can be read, subject: VAV-101, verdict: inconclusive}]
      writes: 0
  - name: A safety that is flagged as in alarm defers it, whatever its value
    boxes: 2
    canned: [{tool: nmcp.point.read, with: {ord: "*/SMOKE$2dA"}, result: {value: "false", status: ok, raw: "false {alarm}"}}]
    expect:
      verdicts: {VAV-101: deferred}
      checks: [{name: The conditions allow the test, subject: VAV-101, reason: smoke alarm has tripped}]
      writes: 0
  - name: A safety whose controller calls it off normal defers it
    boxes: 2
    canned: [{tool: nmcp.point.read, with: {ord: "*/SMOKE$2dA"}, result: {value: "false", status: ok, raw: "false {ok} state=offnormal"}}]
    expect:
      verdicts: {VAV-101: deferred}
      checks: [{name: The conditions allow the test, subject: VAV-101, reason: smoke alarm has tripped}]
      writes: 0
  - name: A safety that someone has overridden is unread
    boxes: 2
    canned: [{tool: nmcp.point.read, with: {ord: "*/SMOKE$2dA"}, result: {value: "false", status: ok, raw: "false {overridden} @ 8"}}]
    expect:
      verdicts: {VAV-101: inconclusive}
      checks: [{name: The guards can be read, subject: VAV-101, reason: smoke alarm cannot be read}]
      writes: 0
  - name: A safety that is polled slowly is read afresh each time, and so still aborts it
    boxes: 2
    faults: ["AHU-1/SMOKE-A:slow-poll=900", "AHU-1/SF-S:slow-poll=900", "AHU-1:smoke=2"]
    expect:
      verdicts: {VAV-101: aborted}
      checks: [{name: The conditions allow the test, subject: VAV-101, reason: smoke alarm has tripped}]
  - name: A safety that is polled slowly, and that the station will not read, stops it
    boxes: 2
    faults: ["AHU-1/SMOKE-A:slow-poll=900"]
    canned: [{tool: nmcp.component.invokeAction, with: {action: forceRead}, error: No such action}]
    expect:
      verdicts: {VAV-101: inconclusive}
      checks: [{name: The station keeps*, subject: VAV-101, reason: polls the smoke alarm seldom}]
      writes: 0
  - name: A position is scaled to the point's range
    boxes: 2
    site: testdata/ranges.site.yaml
    inputs: {equipment: [VAV-101], role: reheat_cmd, value: 15.5, minutes: 1}
    expect:
      verdicts: {VAV-101: pass}
      writes: [{tool: nmcp.point.override, with: {value: 0.16}}]
