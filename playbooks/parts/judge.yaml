version: 1
name: parts/judge
description: >-
  Give each rule of a review its verdict, on its own points and its own coverage. A broken rule that follows from another broken
  one is part of that finding. Use it under `record: outputs`, and give its findings to parts/findings.
inputs:
  rules:
    type: array
    description: >-
      Each has a name, a finding, expected, cause and action, the roles that it needs, and its faults: for each row, whether it is broken, or null
      if it does not apply. It fails once broken for its minutes, or for more than max_percent of the time. It may have an id, a source,
      the ids that it follows, marginal_minutes under which its faults in all are only marginal, and applies: false to be left out.
      A doubt, with a why and an action, makes it inconclusive unless it is broken.
  rows: {type: array, description: "The five-minute rows that count, each with its time as at. An empty row marks a break"}
  lacks: {type: object, description: "By role, why a rule would lack it"}
  sensors: {type: array, description: From parts/trends}
  min_coverage: {type: number, description: "The share of the rows that a pass needs, in percent"}
  covered: {type: boolean, description: "Whether the rows cover the period. If not, only defects are reported"}
  flow_unit: {type: string, default: "", description: "The unit of the rows' flows, if that is known"}
steps:
  - let:
      rows: '${{ filter(inputs.rows, "at" in #) }}'
      enough: ${{ len(vars.rows) * inputs.min_coverage / 100 }}
      rules: >-
        ${{ inputs.rules | filter(#?.applies ?? true) | map(let rule = #;
        let found = episodes(rule.faults, ceil((rule.minutes ?? 5) / 5));
        let seen = count(vars.rows, let row = #; all(rule.needs, # in row));
        merge(rule, {id: rule.id ?? rule.name, finding: rule.finding ?? ("Not true: " + rule.name), found: found, seen: seen,
        broken: 100 * found.lasting > (rule.max_percent ?? 0) * (seen >= vars.enough ? found.known : len(vars.rows))})) }}
      broken: ${{ filter(vars.rules, .broken) }}
      units: '${{ {temperature: " °F", pressure: " inH2O", percent: "%", flow: inputs.flow_unit == "" ? "" : " " + inputs.flow_unit} }}'
      # A rule about a share of the time follows only from one that was broken for at least half as long.
      explained_by: >-
        ${{ map(vars.broken, let rule = #; [rule.id, find(vars.broken, .id in (rule.follows ?? [])
        and ("max_percent" not in rule or 2 * .found.lasting >= rule.found.lasting))?.id]) | filter(#[1] != nil) | fromPairs() }}
      roots: '${{ fromPairs(map(vars.broken, [.id, reduce(vars.broken, vars.explained_by[#acc] ?? #acc, .id)])) }}'
  - id: each
    for_each: 0..len(vars.rules) - 1
    as: index
    steps:
      - let:
          rule: ${{ vars.rules[index] }}
          found: ${{ vars.rule.found }}
          # Points with too few rows, or else all that have gaps, if only their gaps together are too many.
          thin: '${{ vars.rule.seen >= vars.enough ? [] : filter(vars.rule.needs, let role = #; count(vars.rows, role in #) < vars.enough) }}'
          gappy: '${{ vars.rule.seen >= vars.enough ? [] : filter(vars.rule.needs, let role = #; any(vars.rows, role not in #)) }}'
          lacks: '${{ concat(map(len(vars.thin) > 0 ? vars.thin : vars.gappy, inputs.lacks[#]), vars.rule?.doubt == nil ? [] : [vars.rule.doubt]) }}'
          faulty: '${{ find(vars.lacks, "faulty" in #) }}'
          root: ${{ find(vars.broken, .id == (vars.roots[vars.rule.id] ?? "")) }}
          verdict: >-
            ${{ vars.rule.broken ? (vars.root.id != vars.rule.id ? "skipped" : 5 * vars.found.lasting < (vars.rule.marginal_minutes ?? 0) ? "marginal" : "fail")
            : vars.faulty != nil ? "skipped"
            : len(vars.lacks) > 0 ? "inconclusive"
            : vars.found.testable ? "pass" : "untested" }}
          # From the middle of its longest episode.
          readings: >-
            ${{ not vars.rule.broken ? [] : (let row = inputs.rows[vars.found.start + floor(vars.found.longest / 2)];
            vars.rule.needs | filter((type(row[#]) ?? "") in ["int", "float"]) | map([#, round(row[#], 1)])) }}
          # Only the entering air, which zone-review works out, is no role.
          example: >-
            ${{ vars.readings | map(roleWords(#[0] == "entering" ? "entering_air" : #[0]) + " " + string(#[1])
            + (vars.units[site.roles[#[0]].quantity ?? "temperature"] ?? "")) | join(", ") }}
          says: >-
            ${{ not vars.rule.broken ? "The rule " + toJSON(vars.rule.name) + " was not judged. " + (vars.faulty.why ?? join(uniq(map(vars.lacks, .why)), ". "))
            : vars.rule.finding + ", for " + string(round(vars.found.lasting / 12, 1)) + " of " + string(round(vars.found.known / 12, 1)) + " hours"
              + (vars.root.id != vars.rule.id ? ". That is part of another finding: " + vars.root.finding
              : vars.example == "" ? "" : " (for example: " + vars.example + ")") }}
    outputs:
      id: ${{ vars.rule.id }}
      name: ${{ vars.rule.name }}
      verdict: ${{ vars.verdict }}
      broken: ${{ vars.rule.broken }}
      percent: ${{ round(100 * vars.found.lasting / max(1, vars.found.known), 1) }}
      says: ${{ vars.says }}
      reason: '${{ vars.verdict == "skipped" ? vars.says : "" }}'
      evidence: >-
        ${{ merge({expected: vars.rule.expected, coverage_percent: floor(100 * vars.rule.seen / max(1, len(vars.rows)))},
        {source: vars.rule.source} ?? {},
        vars.verdict == "inconclusive" ? {cause: join(uniq(map(vars.lacks, .why)), ". "), action: join(uniq(map(vars.lacks, .action)), ". ")}
        : {eligible_hours: round(vars.found.known / 12, 1), faulty_hours: round(vars.found.lasting / 12, 2)},
        vars.verdict not in ["fail", "marginal"] ? {} : {cause: vars.rule.cause, action: vars.rule.action,
          worst_episode: string(5 * vars.found.longest) + " min from "
          + fromUnixMilli(inputs.rows[vars.found.start].at).In(site.timezone ?? "UTC").Format("Mon 2 Jan 15:04 MST"),
          readings: fromPairs(vars.readings)},
        (let also = filter(vars.broken, vars.roots[.id] == vars.rule.id and .id != vars.rule.id); len(also) == 0 ? {} : {also_broken: map(also, .name)})) }}
  - let:
      # A sensor with too little history is named by the rules that lack it.
      sensors: >-
        ${{ inputs.sensors | filter(.defect != nil or .coverage >= inputs.min_coverage and .bounded) | map(({id: "sensor",
        name: .role == "zone_temp" ? replace("The " + .label + " sensor is alive", "room temperature", "room")
          : "The " + (.label | replace(" air temp", " temp") | replace("static pressure", "static")) + " sensor is sound",
        verdict: .defect == nil ? "pass" : "fail", broken: .defect != nil, percent: 0,
        says: ("The " + .label + " sensor " + .defect.says + " " + .defect.measured) ?? "",
        evidence: merge({expected: .expected}, .defect ?? {coverage_percent: .coverage})})) }}
outputs:
  findings: ${{ concat(vars.sensors, steps.each.result) | filter(.verdict != "untested" and (inputs.covered or .broken)) }}
  untested: ${{ steps.each.result | filter(.verdict == "untested") | map(.name) }}
