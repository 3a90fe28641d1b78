version: 1
name: parts/findings
description: Record the verdicts that parts/judge has worked out.
inputs:
  findings: {type: array, description: From parts/judge}
steps:
  - id: each
    for_each: inputs.findings
    as: finding
    key: finding.name
    steps:
      - name: ${{ finding.name }}
        require: finding.verdict != "skipped"
        else: skipped
        finding: ${{ finding.reason }}
      - name: ${{ finding.name }}
        check: finding.verdict == "pass"
        inconclusive: finding.verdict == "inconclusive"
        marginal: finding.verdict == "marginal"
        finding: ${{ finding.says }}
        # What a finding does not have is left out.
        evidence:
          expected: ${{ finding.evidence.expected }}
          source: ${{ finding.evidence.source }}
          cause: ${{ finding.evidence.cause }}
          action: ${{ finding.evidence.action }}
          measured: ${{ finding.evidence.measured }}
          faulty_hours: ${{ finding.evidence.faulty_hours }}
          eligible_hours: ${{ finding.evidence.eligible_hours }}
          coverage_percent: ${{ finding.evidence.coverage_percent }}
          worst_episode: ${{ finding.evidence.worst_episode }}
          readings: ${{ finding.evidence.readings }}
          also_broken: ${{ finding.evidence.also_broken }}
