cases:
  - name: Fixed setpoints are flagged
    boxes: 2
    faults: ["AHU-2:fixed-setpoints"]
    inputs: {days: 4}
    expect:
      verdicts: {AHU-1: pass, AHU-2: marginal}
      checks: [{name: "*setpoint resets", subject: AHU-2, verdict: marginal}]
      writes: 0
  - name: A healthy building passes
    boxes: 2
    seeds: 20
    inputs: {days: 4, equipment: [AHU-1]}
    expect:
      verdicts: {AHU-1: pass}
      outputs: {untested: {AHU-1: '${{ "FC5 Heating warms the air" in it }}'}}
  - name: A healthy metric building passes in the cold
    boxes: 2
    metric: true
    weather: cold
    expect:
      verdicts: {AHU*: pass}
  - name: A weak fan fails at full load, and passes at low load
    faults: ["AHU-1:fan-weak=70", "AHU-1:full-load", "AHU-2:fan-weak=70"]
    weather: cold
    expect:
      verdicts: {AHU-1: fail, AHU-2: pass}
      checks: [{name: FC1 *, subject: AHU-1, verdict: fail}]
  - name: A leaking heating valve fails; a 10% cooling leak is within the default sensor errors
    boxes: 2
    faults: ["AHU-1:heating-valve-leak=10", "AHU-2:valve-leak=10"]
    expect:
      verdicts: {AHU-1: fail, AHU-2: pass}
      checks: [{name: FC15 *, subject: AHU-1, verdict: fail}, {name: FC11 *, subject: AHU-1, verdict: skipped}]
  - name: A 10% cooling leak fails where the mixed air sensor is known to be good
    boxes: 2
    faults: ["AHU-2:valve-leak=10"]
    inputs: {mixed_error: 2}
    expect:
      verdicts: {AHU-1: pass, AHU-2: fail}
      checks: [{name: FC14 *, subject: AHU-2, verdict: fail}]
  - name: A heating leak in the cold, and a stuck heating valve with the damper stuck open
    boxes: 2
    weather: cold
    faults: ["AHU-1:heating-valve-leak=10", "AHU-2:heating-valve-stuck=0", "AHU-2:damper-stuck=55"]
    expect:
      verdicts: {AHU*: fail}
      checks:
        - {name: FC8 *, subject: AHU-1, verdict: skipped, reason: FC15}
        - {name: FC12 *, subject: AHU-1, verdict: skipped, reason: FC15}
        - {name: FC15 *, subject: AHU-1, verdict: fail}
        - {name: FC6 *, subject: AHU-2, verdict: fail}
        - {name: FC7 *, subject: AHU-2, verdict: fail}
  - name: In hot weather, a stuck cooling valve fails
    boxes: 2
    weather: hot
    faults: ["AHU-1:valve-stuck=0"]
    expect:
      verdicts: {AHU-1: fail, AHU-2: pass}
      checks: [{name: FC13 *, subject: AHU-1, verdict: fail}]
  - name: A stuck damper, and a mixed air sensor that reads low with no fault shown
    boxes: 2
    faults: ["AHU-1:damper-stuck=25"]
    canned:
      - tool: nmcp.history.read
        with: {id: "*2_MixedAirTemp"}
        result: >-
          ${{ let records = 0..2100 | map(args.endTime - 300000 * #) | filter((#) >= args.startTime) | reverse()
          | map(({timestamp: (#), value: string(20 + (#) / 300000 % 2) + " { } {ok}"})); {count: len(records), records: records} }}
    expect:
      verdicts: {AHU*: fail}
      checks:
        - {name: FC10 *, subject: AHU-1, verdict: fail}
        - {name: FC2 *, subject: AHU-2, verdict: fail}
        - {name: FC10 *, subject: AHU-2, verdict: skipped}
        - {name: FC15 *, subject: AHU-2, verdict: skipped}
  - name: Missing history never passes
    boxes: 2
    faults: ["AHU-1:down", "AHU-2/MA-T:missing-point"]
    expect:
      verdicts: {AHU*: inconclusive}
      checks:
        - {name: Its histories*, subject: AHU-1, verdict: inconclusive}
        - {name: FC2 *, subject: AHU-2, verdict: inconclusive, evidence: {cause: The site file binds no mixed air temperature*}}
        - {name: FC1 *, subject: AHU-2, verdict: pass}
  - name: Records in fault are a gap, and blame nothing
    boxes: 2
    faults: ["AHU-2/MA-T:open-sensor"]
    expect:
      verdicts: {AHU-1: pass, AHU-2: inconclusive}
      checks: [{name: FC2 *, subject: AHU-2, verdict: inconclusive, evidence: {cause: "*mixed air temperature*bad or not understood*"}}]
  - name: Bare records, in the older spellings, are read too
    boxes: 2
    older_spellings: true
    faults: ["AHU-1:damper-stuck=25"]
    expect:
      verdicts: {AHU-1: fail, AHU-2: pass}
  - name: An unbound valve is not a shut one
    boxes: 2
    weather: cold
    faults: ["AHU-1/HTG-O:missing-point", "AHU-1:heating-valve-leak=10", "AHU-2/HTG-O:missing-point"]
    expect:
      verdicts: {AHU-1: inconclusive, AHU-2: skipped}
      checks:
        - {name: The rules of the heating coil*, subject: AHU-2, verdict: skipped}
        - {name: The rules of the heating coil*, subject: AHU-1, verdict: inconclusive, evidence: {cause: "*heating valve command*FC15*"}}
        - {name: FC14 *, subject: AHU-1, verdict: pass}
