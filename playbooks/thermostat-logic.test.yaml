cases:
  - name: It builds under one approval, and a second run writes nothing
    boxes: 1
    expect:
      verdicts: {others: pass}
      approvals: 1
      writes: 4
      outputs: {readings: {SpaceTemp: 71.5, HeatCmd: 0, CoolCmd: 0}}
    again: {writes: 0, approvals: 0}
  - name: A linked room that is too warm calls for cooling
    boxes: 1
    inputs: {sensor: "station:|slot:/Drivers/BacnetNetwork/MSTP1/VAV$2d101/points/ZN$2dT", name: Room 101, heating: 60, cooling: 65}
    expect:
      verdicts: {others: pass}
      outputs: {folder: "*/Room$20101", readings: {HeatCmd: 0, CoolCmd: 1}}
    again: {writes: 0}
  - name: A room that is too cold calls for heat, through kills
    boxes: 1
    metric: true
    inputs: {sensor: "station:|slot:/Drivers/BacnetNetwork/MSTP1/VAV$2d101/points/ZN$2dT", unit: °C, heating: 28, cooling: 30}
    kills: 4
    seeds: 5
    expect:
      verdicts: {others: pass}
      outputs: {readings: {HeatCmd: 1, CoolCmd: 0}}
  - name: A sensor in another unit builds nothing
    boxes: 1
    inputs: {sensor: "station:|slot:/Drivers/BacnetNetwork/MSTP1/VAV$2d101/points/SA$2dF"}
    expect:
      verdicts: {others: fail}
      writes: 0
  - name: After a restart, a second run puts the links back and nothing else
    boxes: 1
    faults: ["site:restart=5"]
    expect:
      verdicts: {others: pass}
      checks: [{name: Each input has one link, verdict: pass}, {name: The temperatures are in °F, verdict: pass}]
      outputs: {note: The links are not kept over a station restart*}
    again:
      writes: [{tool: nmcp.wiresheet.apply, with: {operations: '${{ len(it) == 22 and all(it, .type == "link") }}'}}]
  - name: Links in the older spelling are not doubled
    boxes: 1
    older_spellings: true
    expect:
      verdicts: {others: pass}
    again: {writes: 0}
  - name: A unit that the station dropped fails
    boxes: 1
    canned:
      - tool: nmcp.component.read
        with: {ord: "*/Thermostat/SpaceTemp"}
        if: '"nmcp.wiresheet.layout" in last'
        result: {type: NumericWritable, summary: {facets: precision=1}}
    expect:
      verdicts: {others: fail}
      checks: [{name: The temperatures are in °F, verdict: fail, evidence: {without_it: [SpaceTemp]}}]
  - name: A second run fails if the link comes from another sensor
    boxes: 1
    inputs: {sensor: "station:|slot:/Drivers/BacnetNetwork/MSTP1/VAV$2d101/points/ZN$2dT"}
    canned:
      - tool: nmcp.wiresheet.links
        with: {componentOrd: "*/Thermostat/SpaceTemp"}
        if: elapsed > 300
        result: {linkCount: 1, links: ["Direct: slot:/Drivers/BacnetNetwork/MSTP1/VAV$2d102/points/ZN$2dT.out → slot:/Drivers/sandbox/Thermostat/SpaceTemp.in10"]}
    expect:
      verdicts: {others: pass}
    again:
      verdicts: {others: fail}
      checks: [{name: No other sensor*, verdict: fail, reason: VAV-102/points/ZN-T}]
      writes: 0
  - name: A link that does not name its source is inconclusive
    boxes: 1
    inputs: {sensor: "station:|slot:/Drivers/BacnetNetwork/MSTP1/VAV$2d101/points/ZN$2dT"}
    canned:
      - tool: nmcp.wiresheet.links
        with: {componentOrd: "*/Thermostat/SpaceTemp"}
        if: elapsed > 300
        result: {linkCount: 1, links: ["Indirect: h:10f.out → slot:/Drivers/sandbox/Thermostat/SpaceTemp.in10"]}
    expect:
      verdicts: {others: pass}
    again:
      verdicts: {others: inconclusive}
      checks: [{name: The link that was there*, verdict: inconclusive}]
      writes: 0
  - name: A sensor in fault never passes
    boxes: 1
    faults: ["VAV-101/ZN-T:open-sensor"]
    inputs: {sensor: "station:|slot:/Drivers/BacnetNetwork/MSTP1/VAV$2d101/points/ZN$2dT"}
    expect:
      verdicts: {others: inconclusive}
      checks: [{name: The sensor can be read, verdict: inconclusive, reason: fault}]
