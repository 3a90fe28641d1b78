version: 1
name: parts/recent-records
description: >-
  Say how well one history has collected of late. A record that is bad or not understood is a gap. Coverage counts from the first
  record, so a young history is not blamed.
inputs:
  id: {type: string, description: The history}
  minutes: {type: number, description: How far back to look}
  interval_minutes: {type: number, description: How often it should collect}
  active: {type: array, default: [], description: "The values that mean on, if it is a state. Otherwise its records must be numbers"}
steps:
  - id: seen
    record: outputs
    steps:
      - id: pages
        call: nmcp.history.read
        with:
          id: ${{ inputs.id }}
          startTime: ${{ (last(samples).result.records[-1].timestamp + 1) ?? (now() - inputs.minutes * duration("1m")).UnixMilli() }}
        poll: {every: 0s, timeout: 10m, until: result.count == 0}
        on_error: continue
      - let:
          # Each record's age, in intervals.
          all: >-
            ${{ steps.pages.status != "done" ? [] : map(flatten(map(steps.pages.samples, .result.records)),
            ({age: (now().UnixMilli() - .timestamp) / 60000 / inputs.interval_minutes,
            good: ((len(inputs.active) > 0 ? isOn(.value, inputs.active) : number(.value)) ?? nil) != nil})) }}
          ages: ${{ vars.all | filter(.good) | map(.age) }}
    outputs:
      error: ${{ steps.pages.error ?? "" }}
      records: ${{ len(vars.ages) }}
      bad: ${{ len(vars.all) - len(vars.ages) }}
      age: ${{ last(vars.ages) ?? nil }}
      last: ${{ string(now() - last(vars.ages) * inputs.interval_minutes * duration("1m")) ?? nil }}
      coverage: ${{ min(100, round(100 * len(uniq(map(vars.ages, round(vars.all[0].age - (#))))) / (round(spread(map(vars.all, .age))) + 1))) ?? nil }}
outputs:
  absent: ${{ steps.seen.result.error contains "History not found" }}
  error: ${{ steps.seen.result.error }}
  records: ${{ steps.seen.result.records }}
  bad: ${{ steps.seen.result.bad }}
  age: ${{ steps.seen.result.age }}
  last: ${{ steps.seen.result.last }}
  coverage: ${{ steps.seen.result.coverage }}
