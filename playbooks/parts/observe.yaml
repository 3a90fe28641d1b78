version: 1
name: parts/observe
description: >-
  Wait for held commands to show, then sample some roles and give the median of each over the last window.
  A role with too few good samples there has no value, so a check that needs it is inconclusive.
inputs:
  reads: {type: object, description: "An equipment's `reads`, as parts/choose gives them"}
  roles: {type: array, description: "What to sample; unbound roles are left out"}
  once: {type: array, default: [], description: "What to read only at the end, which spares the station"}
  held: {type: object, default: {}, description: "By role, the value that its output must show. A state is 1 or 0"}
  seconds: {type: number, minimum: 0, description: How long to sample}
  goal:
    type: object
    default: {}
    description: "Stop early once the first role's median is within `min` and `max`, in its own unit or in `unit`"
  at_least: {type: number, minimum: 0, default: 0, description: Seconds before the goal counts}
  every: {type: number, exclusiveMinimum: 0, default: 15, description: Seconds between samples}
  window: {type: integer, minimum: 1, default: 5, description: How many samples the median is taken of}
  only_window: {type: boolean, default: false, description: "Take no sample that is too early to count, which spares the station and leaves a gap in the chart"}
  patience: {type: number, minimum: 0, default: 90, description: Seconds that a held output may take to show}
steps:
  - let:
      roles: '${{ filter(inputs.roles, # in inputs.reads) }}'
      points: ${{ map(vars.roles, inputs.reads[#]) }}
      goal: >-
        ${{ ([inputs.goal?.min ?? -1e9, inputs.goal?.max ?? 1e9]
        | map("unit" in inputs.goal ? convert(#, inputs.goal.unit, vars.points[0].unit) : #)) ?? [] }}
      longest: ${{ max(inputs.seconds, (inputs.window - 1) * inputs.every) }}
      # The seconds before the first sample of the earliest window that can end the watch.
      early: >-
        ${{ let last = floor(vars.longest / inputs.every); let earliest = len(inputs.goal) > 0 ? min(ceil(inputs.at_least / inputs.every), last) : last;
        inputs.only_window ? max(earliest - inputs.window + 1, 0) * inputs.every : 0 }}
      # An output shows what the controller has, which rounds. In a short range, the station's last decimal counts for more.
      slack: >-
        ${{ toPairs(inputs.held) | map(let range = inputs.reads[#[0]].range ?? {low: 0, high: 100};
        [#[0], 1 / abs(range.high - range.low) + 0.02 * abs(#[1])]) | fromPairs() }}
      # What follows a held value in a finding, or null for a state.
      units: >-
        ${{ keys(inputs.held) | map(let read = inputs.reads[#]; [#, read?.active != nil ? nil
        : (site.roles[#].quantity ?? "") == "percent" and ("range" in read or read?.unit == nil) or read?.unit == "%" ? "%"
        : (" " + read.unit) ?? ""]) | fromPairs() }}
  - id: arrive
    if: len(inputs.held) > 0
    use: parts/read
    with:
      points: ${{ map(keys(inputs.held), inputs.reads[#]) }}
    poll:
      every: 5s
      timeout: ${{ inputs.patience }}s
      until: all(keys(inputs.held), abs(result.values[#] - inputs.held[#]) <= vars.slack[#])
  - name: The controller takes the command
    require: not steps.arrive.timed_out
    else: inconclusive
    finding: >-
      The controller did not take the command within ${{ inputs.patience }} s: ${{ let now = steps.arrive.result.values; keys(inputs.held) |
      filter((abs(now[#] - inputs.held[#]) > vars.slack[#]) ?? true) | map(let unit = vars.units[#]; let said = map([now[#] ?? nil, inputs.held[#]],
      # == nil ? "no usable value" : unit == nil ? (# == 1 ? "on" : "off") : string(round(#, 1)) + unit); "the " + roleWords(#) + " was set to " +
      said[1] + " and shows " + said[0]) | join("; ") }}
  - if: vars.early > 0
    wait: ${{ vars.early }}s
  - id: watch
    use: parts/read
    with:
      points: ${{ vars.points }}
    poll:
      every: ${{ inputs.every }}s
      timeout: ${{ vars.longest - vars.early }}s
      until: >-
        len(inputs.goal) > 0 and len(samples) >= inputs.window and vars.early + (len(samples) - 1) * inputs.every >= inputs.at_least
        and vars.goal[0] <= median(map(samples[-inputs.window:], .result.values[vars.roles[0]])) <= vars.goal[1]
  - id: last
    use: parts/read
    with:
      points: '${{ concat(keys(inputs.held), inputs.once) | uniq() | filter(# in inputs.reads and # not in vars.roles) | map(inputs.reads[#]) }}'
  - let:
      window: ${{ map(steps.watch.samples[-inputs.window:], .result.values) }}
      series: >-
        ${{ vars.roles | map(let role = #; [role, vars.window | filter(role in #) | map(#[role])])
        | filter(len(#[1]) > inputs.window / 2) }}
      values: ${{ merge(steps.last.result.values, vars.series | map([#[0], round(median(#[1]), 2)]) | fromPairs()) }}
  - name: The command stays in force
    require: all(keys(inputs.held), (abs(vars.values[#] - inputs.held[#]) <= vars.slack[#]) ?? false)
    else: inconclusive
    finding: >-
      The test lost control: ${{ let now = vars.values; keys(inputs.held) | filter((abs(now[#] - inputs.held[#]) > vars.slack[#]) ?? true) | map(let
      unit = vars.units[#]; let said = map([now[#] ?? nil, inputs.held[#]], # == nil ? "no usable value" : unit == nil ? (# == 1 ? "on" : "off") :
      string(round(#, 1)) + unit); "the " + roleWords(#) + " was set to " + said[1] + " and shows " + said[0]) | join("; ") }}
outputs:
  values: ${{ vars.values }}
  # The temperatures among them, whatever unit the station shows.
  degF: >-
    ${{ keys(vars.values) | filter(site.roles[#].quantity == "temperature" and inputs.reads[#].unit != nil)
    | map([#, round(convert(vars.values[#], inputs.reads[#].unit, "°F"), 2)]) | fromPairs() }}
  spread: ${{ vars.series | map([#[0], round(spread(#[1]), 2)]) | fromPairs() }}
  # How often each changed in the window. A point that is seldom polled hardly does.
  changes: '${{ vars.series | map([#[0], count(diffs(#[1]), # != 0)]) | fromPairs() }}'
  seconds: ${{ round(vars.early + (last(steps.watch.samples).at - steps.watch.samples[0].at).Seconds()) }}
