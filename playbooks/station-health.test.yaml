cases:
  - name: A device that is down and an open sensor are one finding each
    boxes: 4
    faults: ["VAV-101:down", "VAV_201:open-sensor"]
    expect:
      verdicts: {VAV-101: fail, VAV_201: fail, others: pass}
      checks:
        - {name: "*", subject: VAV-101, verdict: fail, reason: no response}
        - {name: Its device and points*, subject: VAV_201, verdict: fail, evidence: {failed: ["Open loop: SpaceTemp"]}}
      writes: 0
  - name: A healthy building passes
    boxes: 2
    seeds: 20
    expect:
      verdicts: {AHU-1: pass, VAV_201: pass, others: pass}
  - name: A trunk that is down is one finding
    boxes: 6
    faults: ["MSTP2:down"]
    expect:
      verdicts: {MSTP2: fail, VAV_2*: skipped, others: pass}
      checks:
        - {name: The trunk answers, subject: MSTP2, verdict: fail, evidence: {devices_down: [VAV_201, VAV_202, VAV_203]}}
  - name: It reaches the last of 60 boxes, with no equipment in the site file
    boxes: 60
    site: testdata/empty.site.yaml
    faults: ["VAV_230:open-sensor"]
    expect:
      verdicts: {VAV_230: fail, VAV-130: pass, others: pass}
  - name: Stale and disabled are marginal, and what is unsubscribed is listed
    boxes: 4
    faults: ["VAV-101:stale", "VAV-102:disabled", "VAV_201:unsubscribed"]
    expect:
      verdicts: {VAV-101: marginal, VAV-102: marginal, others: pass}
      # Nothing polls each box's three flow limits either.
      outputs: {unsubscribed: '${{ len(it) == 13 and one(it, (#) endsWith "VAV_201/points/BoxFlow") }}'}
  - name: An implausible room fails, in a metric building too
    boxes: 2
    metric: true
    canned:
      - {tool: nmcp.point.read, with: {ord: "*VAV_201/points/SpaceTemp"}, result: {value: "60.00", status: ok, raw: "60.00 {ok}"}}
    expect:
      verdicts: {VAV_201: fail, others: pass}
      checks: [{name: Its room temperature is plausible, subject: VAV_201, finding: "Its room temperature reads 140 °F, outside*", verdict: fail, evidence: {reading: 140 °F}}]
  - name: A busy processor, a wrong clock and an absent device
    boxes: 2
    faults: ["site:cpu-load=92", "site:clock-error=300"]
    inputs: {expected: [vav 101, VAV-107]}
    expect:
      verdicts: {"*": pass, others: fail}
      checks:
        - {name: The processor has room, verdict: fail}
        - {name: The clock is right, verdict: marginal}
        - {name: Every expected device*, verdict: fail, evidence: {absent: [VAV-107]}}
  - name: A fault that clears within a minute does not count, and a point that cannot be read is inconclusive
    boxes: 2
    canned:
      - {tool: nmcp.point.read, with: {ord: "*VAV_201/points/BoxFlow"}, if: elapsed < 55, result: {value: "0.00", status: fault, raw: "0.00 {fault}"}}
      - {tool: nmcp.point.read, with: {ord: "*/HWS$2dT"}, error: No answer}
    expect:
      verdicts: {Plant: inconclusive, others: pass}
  - name: A dead network is one finding, though its localDevice answers
    boxes: 4
    faults: ["MSTP1:down", "MSTP2:down", "AHU-1:down", "AHU-2:down", "Plant:down"]
    expect:
      verdicts: {BacnetNetwork: fail, VAV*: skipped, AHU*: skipped, Plant: skipped, others: pass}
      outputs: {trunks: [{ord: "*/BacnetNetwork", devices: 7, down: 7}]}
  - name: A sensor that nothing polls is read afresh, and is plausible
    boxes: 2
    faults: ["VAV-101/ZN-T:never-polled"]
    expect:
      verdicts: {others: pass}
      checks: [{name: Its room temperature is plausible, subject: VAV-101, verdict: pass}]
      writes: 0
  - name: Where the station will not read them, unpolled points are unread and nothing is blamed
    boxes: 2
    canned: [{tool: nmcp.component.invokeAction, with: {action: forceRead}, error: Operation not permitted in read-only mode}]
    expect:
      verdicts: {VAV*: inconclusive, others: pass}
      checks:
        - {name: Its device and points*, subject: VAV-101, evidence: {failed: [], stale_or_disabled: [], unread: [CLG-MAXFLOW, CLG-MINFLOW, HTG-FLOW]}}
  - name: A status that is not understood is unread, and a bad reliability fails
    boxes: 2
    canned:
      - {tool: nmcp.point.read, with: {ord: "*/SA$2dF"}, result: {value: "0.00", status: gestört, raw: "0.00 {gestört}"}}
      - {tool: nmcp.point.read, with: {ord: "*/SpaceTemp"}, result: {value: "72.00", status: ok, raw: "72.00 {ok} reliability=openLoop"}}
    expect:
      verdicts: {VAV-101: inconclusive, VAV_201: fail, others: pass}
  - name: A sensor that is null is unread, and a command that is null is no fault
    boxes: 2
    canned:
      - {tool: nmcp.point.read, with: {ord: "*/DA$2dP"}, result: {value: "-", status: "null", raw: "- {null}"}}
      - {tool: nmcp.point.read, with: {ord: "*/DPR$2dO"}, result: {value: "-", status: "null", raw: "- {null} @ def"}}
    expect:
      verdicts: {AHU-1: inconclusive, others: pass}
      checks: [{name: Its device and points*, subject: AHU-1, evidence: {unread: [DA-P]}}]
  - name: A network in fault fails, though its devices say ok
    boxes: 2
    canned:
      - {tool: nmcp.component.read, with: {ord: "*/BacnetNetwork"}, result: {type: BacnetNetwork, summary: {status: "{fault}", faultCause: Unlicensed}}}
    expect:
      verdicts: {"*": pass, others: fail}
      checks: [{name: Each network is healthy, verdict: fail, evidence: {networks: ["BacnetNetwork: {fault} Unlicensed"]}}]
  - name: Every sensor has a plausible range
    boxes: 2
    canned:
      - {tool: nmcp.point.read, with: {ord: "*VAV_201/points/DischargeTemp"}, result: {value: "-250.00", status: ok, raw: "-250.00 {ok}"}}
      - {tool: nmcp.point.read, with: {ord: "*/DA$2dP"}, result: {value: "99.00", status: ok, raw: "99.00 {ok}"}}
    expect:
      verdicts: {VAV_201: fail, AHU-1: fail, others: pass}
      checks: [{name: Its discharge air temperature is plausible, subject: VAV_201, verdict: fail, evidence: {reading: -250 °F}}]
