package temporal

import (
	"strings"
	"testing"

	"go.temporal.io/sdk/converter"
)

// Workers and commands of earlier releases use the SDK's codec.
func TestTheSDKReadsWhatIsPacked(t *testing.T) {
	earlier := converter.NewCodecDataConverter(converter.GetDefaultDataConverter(), converter.NewZlibCodec(converter.ZlibCodecOptions{}))
	for _, repeats := range []int{0, 1, 100, 100_000, 100} {
		want := strings.Repeat("zone ", repeats)
		payload, err := packing.ToPayload(want)
		if err != nil {
			t.Fatal(err)
		}
		if repeats >= 100 && len(payload.GetData()) > len(want)/4 {
			t.Errorf("%d bytes are packed into %d", len(want), len(payload.GetData()))
		}
		var got string
		if err := earlier.FromPayload(payload, &got); err != nil || got != want {
			t.Errorf("%d bytes come back as %d, %v", len(want), len(got), err)
		}
	}
}
