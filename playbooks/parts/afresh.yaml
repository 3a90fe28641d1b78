version: 1
name: parts/afresh
description: >-
  Have the station read one point from its controller now, which changes nothing in the field. A point that nothing polls
  needs this before every reading, since it keeps the last value that was fetched, and may call that ok.
inputs:
  ord: {type: string, description: The point}
steps:
  - id: ask
    call: nmcp.component.invokeAction
    with:
      ord: ${{ inputs.ord }}/proxyExt
      action: forceRead
    on_error: continue
  - id: read
    if: steps.ask.status == "done"
    call: nmcp.point.read
    with:
      ord: ${{ inputs.ord }}
    poll:
      every: 2s
      timeout: 6s
      # The controller answers a moment later, so the first sample may be the old value.
      until: len(samples) > 1 and "stale" not in point(result.raw).flags
    on_error: continue
outputs:
  # It is null if the station refused, as it does in read-only mode and for some drivers.
  raw: ${{ steps.read.result.raw ?? nil }}
