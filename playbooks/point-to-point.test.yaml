inputs: {technician: The tester, instruments: A simulated meter, calibrated: 2020-01-01, calibration_days: 36500}
answers:
  - {step: reading, measure: "${{ key }}"}
  - {step: safe, answer: true}
  - {step: opening, text: "*damper*", measure: damper_cmd}
  - {step: opening, measure: reheat_cmd}
cases:
  - name: A biased sensor, swapped sensors and a flow that reads high fail in the field
    boxes: 8
    faults: ["VAV-101:zone-bias=3", "VAV-102:zone-swapped", "VAV_201:flow-reads-high=20"]
    inputs: {roles: [zone_temp, airflow]}
    expect:
      verdicts: {VAV-101: fail, VAV-102: fail, VAV-103: fail, VAV_201: fail, VAV*: pass, others: [pass, skipped]}
      checks:
        - {name: "*room temperature matches*", subject: VAV-101, verdict: fail}
        - {name: "*airflow matches*", subject: VAV_201, verdict: fail}
      writes: 0
  - name: A healthy building passes
    boxes: 2
    seeds: 20
    inputs: {roles: [zone_temp, airflow, discharge_temp, damper_cmd, reheat_cmd, duct_static, supply_temp, mixed_temp, hot_water_temp]}
    expect:
      verdicts: {others: pass}
  - name: A stuck damper fails by what the technician sees, through kills
    boxes: 2
    faults: ["VAV-101:damper-stuck=20"]
    inputs: {equipment: [VAV-101, VAV_201], roles: [damper_cmd]}
    kills: 4
    expect:
      verdicts: {VAV-101: fail, VAV_201: pass}
  - name: With no answer the output is released, and nothing passes
    boxes: 2
    inputs: {equipment: [VAV-101], roles: [damper_cmd]}
    answers: [{step: opening, unanswered: true}]
    expect:
      verdicts: {VAV-101: inconclusive}
      writes: 1
  - name: What is not safe to move is not moved
    boxes: 2
    inputs: {equipment: [VAV-101], roles: [reheat_cmd]}
    answers: [{step: safe, answer: false}]
    expect:
      verdicts: {VAV-101: skipped}
      writes: 0
  - name: A skipped reading passes nothing
    boxes: 2
    inputs: {equipment: [VAV-101], roles: [zone_temp, damper_cmd]}
    answers: [{step: reading, answer: skip}, {step: safe, answer: true}, {step: opening, answer: skip}]
    expect:
      checks:
        - {name: The room temperature was read in the field, verdict: skipped}
        - {name: The damper command was seen at 100%, verdict: skipped}
      verdicts: {VAV-101: skipped}
  - name: The instruments keep their earlier name
    boxes: 2
    inputs: {instruments: "", instrument: An old meter, equipment: [VAV-101], roles: [zone_temp]}
    expect:
      verdicts: {VAV-101: pass}
      outputs: {conditions: '${{ it.Instruments == "An old meter" }}'}
  - name: An old calibration defers it
    boxes: 2
    inputs: {calibration_days: 365}
    expect:
      verdicts: {others: deferred}
