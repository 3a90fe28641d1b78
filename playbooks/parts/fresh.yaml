version: 1
name: parts/fresh
description: >-
  Say which points the station polls seldom or not at all. Their old values can still read as ok, so a test would blame the
  equipment. A point with no proxy extension is the station's own, and always fresh.
inputs:
  points: {type: array, description: "Each has a `role` and an `ord`"}
  known: {type: array, default: [], description: "The output `proxies` of an earlier use, whose points are not asked about again"}
steps:
  - id: each
    record: outputs
    steps:
      - id: proxies
        for_each: filter(inputs.points, .ord not in map(inputs.known, .ord))
        as: bound
        steps:
          - id: proxy
            call: nmcp.component.read
            with:
              ord: ${{ bound.ord }}/proxyExt
            on_error: continue
          - let:
              slots: ${{ steps.proxy.result.summary ?? {} }}
              # A proxy extension that cannot be read is not known to be polled.
              unpolled: >-
                ${{ steps.proxy.status == "done"
                ? lower(vars.slots?.readStatus ?? "") == "unsubscribed" or (vars.slots?.status ?? "") contains "stale"
                : not (steps.proxy.error contains "ORD not found") }}
              slow: ${{ not vars.unpolled and lower(vars.slots?.tuningPolicyName ?? "") contains "slow" }}
          - id: trial
            if: vars.unpolled or vars.slow
            call: nmcp.component.invokeAction
            with:
              ord: ${{ bound.ord }}/proxyExt
              action: forceRead
            on_error: continue
        outputs:
          ord: ${{ bound.ord }}
          unpolled: ${{ vars.unpolled }}
          refused: ${{ steps.trial.status == "failed" }}
          slow: ${{ vars.slow }}
    outputs:
      proxies: ${{ steps.proxies.result }}
  - let:
      by_ord: '${{ concat(inputs.known, steps.each.result.proxies) | map([.ord, #]) | fromPairs() }}'
      proxies: '${{ map(inputs.points, merge(vars.by_ord[.ord], {role: .role})) | filter(.unpolled or .slow) }}'
      unpolled: ${{ vars.proxies | filter(.unpolled) | map(.role) }}
outputs:
  proxies: ${{ steps.each.result.proxies }}
  # The same points, marked so that parts/read has the unpolled ones read afresh each time.
  points: '${{ map(inputs.points, .role in vars.unpolled ? merge(#, {unpolled: true}) : #) }}'
  # The roles that nothing polls and that the station will not read on request.
  refused: ${{ vars.proxies | filter(.unpolled and .refused) | map(.role) }}
  # Those, and the ones that it polls slowly.
  old: ${{ vars.proxies | filter(.refused or .slow) | map(.role) }}
  # The roles that are current only if they are read afresh, and those of them that the station will not read on request.
  on_request: ${{ map(vars.proxies, .role) }}
  never_current: ${{ vars.proxies | filter(.refused) | map(.role) }}
  remedy: In Workbench, give it a history extension or keep it open, on a tuning policy that polls every few seconds
