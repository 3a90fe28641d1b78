version: 1
name: parts/fresh
description: >-
  Say which points the station polls seldom or not at all. Their old values can still read as ok, so a test would blame the
  equipment. A point with no proxy extension is the station's own, and always fresh.
inputs:
  points: {type: array, description: "Each has a `role` and an `ord`"}
steps:
  - id: each
    record: outputs
    steps:
      - id: proxies
        for_each: inputs.points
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
          role: ${{ bound.role }}
          unpolled: ${{ vars.unpolled }}
          refused: ${{ steps.trial.status == "failed" }}
          slow: ${{ vars.slow }}
    outputs:
      proxies: ${{ filter(steps.proxies.result, .unpolled or .slow) }}
  - let:
      unpolled: ${{ steps.each.result.proxies | filter(.unpolled) | map(.role) }}
outputs:
  # The same points, marked so that parts/read has the unpolled ones read afresh each time.
  points: '${{ map(inputs.points, .role in vars.unpolled ? merge(#, {unpolled: true}) : #) }}'
  # The roles that nothing polls and that the station will not read on request.
  refused: ${{ steps.each.result.proxies | filter(.unpolled and .refused) | map(.role) }}
  # Those, and the ones that it polls slowly.
  old: ${{ steps.each.result.proxies | filter(.refused or .slow) | map(.role) }}
  # The roles that are current only if they are read afresh, and those of them that the station will not read on request.
  on_request: ${{ map(steps.each.result.proxies, .role) }}
  never_current: ${{ steps.each.result.proxies | filter(.refused) | map(.role) }}
  remedy: In Workbench, give it a history extension or keep it open, on a tuning policy that polls every few seconds
