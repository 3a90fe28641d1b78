inputs:
  ord: station:|slot:/Drivers/BacnetNetwork/MSTP1/VAV$2d101/points/CLG$2dSP
  value: 72.5
cases:
  - name: It writes once, however often it runs
    kills: 3
    expect:
      verdicts: {others: pass}
      writes: [{tool: nmcp.point.write, with: {value: 72.5}}]
      approvals: 1
      outputs: {output: "72.50 {ok} @ 10"}
    again: {writes: 0, approvals: 0}
  - name: It takes equipment and a role, however they are spelt
    inputs: {ord: "", equipment: vav 102, role: Cooling SP, value: 73}
    expect:
      verdicts: {others: pass}
      writes: [{tool: nmcp.point.write, with: {ord: "*VAV$2d102/points/CLG$2dSP", value: 73}}]
  - name: A position is scaled to the point's range
    boxes: 2
    site: testdata/ranges.site.yaml
    inputs: {ord: "", equipment: VAV-101, role: reheat_cmd, value: 50}
    canned: [{tool: nmcp.wiresheet.links, result: {slotFound: true, linkCount: 0, links: []}}]
    expect:
      verdicts: {others: pass}
      writes: [{tool: nmcp.point.write, with: {value: 0.5}}]
  - name: A healthy building passes
    boxes: 2
    seeds: 20
    expect:
      verdicts: {others: pass}
  - name: A controller that is too slow fails
    faults: ["VAV-101:slow-writes=120"]
    expect:
      checks: [{name: The output follows the write, verdict: fail}]
      verdicts: {others: fail}
  - name: A controller that is down is inconclusive, even at the right value
    faults: ["VAV-101:down"]
    inputs: {value: 74}
    expect:
      verdicts: {others: inconclusive}
  - name: It writes nothing under an override
    faults: ["VAV-101/CLG-SP:override=70"]
    expect:
      verdicts: {others: fail}
      checks: [{name: Nothing outranks level 10, verdict: fail, reason: Level 8 is held}]
      writes: 0
  - name: It writes nothing to a Boolean, which could not be released
    inputs: {ord: "station:|slot:/Drivers/BacnetNetwork/AHU$2d1/points/SF$2dC"}
    expect:
      verdicts: {others: fail}
      writes: 0
  - name: It writes nothing over a link whose text tells nothing
    canned:
      - {tool: nmcp.wiresheet.links, with: {slot: in10}, result: {slotFound: true, linkCount: 2, links: [opaque, opaque]}}
      - {tool: nmcp.wiresheet.links, result: {slotFound: true, linkCount: 1, links: [opaque]}}
    expect:
      verdicts: {others: fail}
      checks: [{name: No logic drives level 10, verdict: fail}]
      writes: 0
  - name: It writes nothing outside the point's limits
    canned:
      - tool: nmcp.component.read
        result:
          type: NumericWritable
          summary: '${{ merge(fromPairs(map(1..16, ["in" + string(#), "- {null}"])), {facets: "min=60,max=72"}) }}'
    expect:
      verdicts: {others: fail}
      checks: [{name: The value is within*, verdict: fail}]
      writes: 0
  - name: It writes nothing over a link as Niagara prints it
    canned:
      - {tool: nmcp.wiresheet.links, result: {slotFound: true, linkCount: 1, links: ["Direct: slot:/Logic/Reset.out → slot:/Drivers/CLG$2dSP.in10"]}}
    expect:
      verdicts: {others: fail}
      checks: [{name: No logic drives level 10, verdict: fail}]
      writes: 0
  - name: It writes nothing past a limit that it cannot read
    canned:
      - tool: nmcp.component.read
        result:
          type: NumericWritable
          summary: '${{ merge(fromPairs(map(1..16, ["in" + string(#), "- {null}"])), {facets: "min=60,max=seventy"}) }}'
    expect:
      verdicts: {others: inconclusive}
      writes: 0
  - name: A setting that nothing polls is read afresh
    inputs: {ord: "station:|slot:/Drivers/BacnetNetwork/MSTP1/VAV$2d101/points/CLG$2dMAXFLOW", value: 800}
    expect:
      verdicts: {others: pass}
      outputs: {output: "800.00 {ok} @ 10*"}
