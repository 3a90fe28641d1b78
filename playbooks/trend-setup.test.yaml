cases:
  - name: What has no history is listed for Workbench, and nothing is written
    boxes: 2
    expect:
      verdicts: {VAV*: deferred, others: pass}
      checks: [{name: Its discharge air temperature has a history, subject: VAV-101, reason: "NumericInterval to DA-T (5 min, 4032 records)"}]
      outputs:
        for_workbench:
          - {equipment: VAV-101, point: DA-T, ord: "*/DA$2dT", extension: NumericInterval, interval: 5 min, capacity: 4032}
          - {equipment: VAV_201, point: DischargeTemp}
      writes: 0
      approvals: 0
  - name: A healthy building passes
    boxes: 2
    seeds: 20
    inputs: {roles: [zone_temp, airflow, damper_cmd, fan_status, supply_temp]}
    expect:
      verdicts: {others: pass}
      outputs: {for_workbench: []}
  - name: A state that is trended on change needs another extension
    boxes: 2
    inputs: {roles: [smoke_alarm], on_change: [smoke_alarm], equipment: [AHU-1]}
    expect:
      verdicts: {AHU-1: deferred}
      outputs: {for_workbench: [{extension: BooleanCov, interval: on change}]}
  - name: An extension that the site file does not know is not asked for again
    boxes: 2
    site: testdata/one-box.site.yaml
    inputs: {roles: [zone_temp]}
    expect:
      verdicts: {VAV-101: inconclusive}
      checks: [{name: The site file names*, subject: VAV-101, reason: discover the site again}]
      outputs: {for_workbench: []}
  - name: A history that is slower than was asked is marginal, in the older spellings
    boxes: 2
    older_spellings: true
    inputs: {interval_minutes: 1, roles: [airflow, reheat_cmd], equipment: [VAV-101]}
    expect:
      verdicts: {VAV-101: marginal}
      checks: [{name: Its reheat command*, subject: VAV-101, verdict: pass}]
  - name: A history that is empty fails, and one of bad records is inconclusive
    boxes: 2
    faults: ["VAV_201:open-sensor"]
    inputs: {roles: [zone_temp]}
    canned: [{tool: nmcp.history.read, with: {id: "*101*"}, result: {count: 0, records: []}}]
    expect:
      verdicts: {VAV-101: fail, VAV_201: inconclusive}
  - name: A history that cannot be read is inconclusive, and is not asked for again
    boxes: 2
    inputs: {roles: [airflow]}
    canned: [{tool: nmcp.history.read, with: {id: "*101*"}, error: The database is busy}]
    expect:
      verdicts: {VAV-101: inconclusive, others: pass}
      outputs: {for_workbench: []}
  - name: Records that say ok but hold no state or number are not understood
    boxes: 2
    inputs: {roles: [fan_status, supply_temp], equipment: [AHU-1]}
    canned:
      - tool: nmcp.history.read
        result: >-
          ${{ let records = 0..19 | map(args.startTime + 300000 * (# + 1)) | filter(args.id != (last["nmcp.history.read"].id ?? ""))
          | map(({timestamp: (#), value: "??? { } {ok}"})); {count: len(records), records: records} }}
    expect:
      verdicts: {AHU-1: inconclusive}
      checks:
        - {name: Its fan status history*, subject: AHU-1, verdict: inconclusive, evidence: {cause: "*cannot be understood"}}
        - {name: Its supply air temperature history*, subject: AHU-1, verdict: inconclusive, evidence: {cause: "*cannot be understood"}}
