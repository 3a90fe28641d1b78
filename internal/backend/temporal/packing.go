package temporal

import (
	"bytes"
	"compress/zlib"
	"errors"
	"sync"

	"go.temporal.io/api/common/v1"
	"go.temporal.io/sdk/converter"
)

// smallestPacked is the size in bytes below which compressing a payload gains next to nothing.
const smallestPacked = 128

// packing is JSON, compressed where that makes it smaller.
var packing = converter.NewCodecDataConverter(converter.GetDefaultDataConverter(), zlibCodec{converter.NewZlibCodec(converter.ZlibCodecOptions{})})

var compressors = sync.Pool{New: func() any { return zlib.NewWriter(nil) }}

// zlibCodec writes what the SDK's codec reads. That one allocates a compressor of 800 KB for each payload, and a call has five.
type zlibCodec struct{ converter.PayloadCodec }

// Encode implements converter.PayloadCodec.
func (zlibCodec) Encode(payloads []*common.Payload) ([]*common.Payload, error) {
	packed := make([]*common.Payload, len(payloads))
	for i, payload := range payloads {
		var err error
		packed[i], err = compress(payload)
		if err != nil {
			return payloads, err
		}
	}
	return packed, nil
}

func compress(payload *common.Payload) (*common.Payload, error) {
	if len(payload.GetData()) < smallestPacked {
		return payload, nil
	}
	plain, err := payload.Marshal()
	if err != nil {
		return nil, err
	}
	compressor := compressors.Get().(*zlib.Writer)
	defer compressors.Put(compressor)
	var packed bytes.Buffer
	compressor.Reset(&packed)
	_, err = compressor.Write(plain)
	if err := errors.Join(err, compressor.Close()); err != nil {
		return nil, err
	}
	if packed.Len() >= len(plain) {
		return payload, nil
	}
	return &common.Payload{Metadata: map[string][]byte{converter.MetadataEncoding: []byte("binary/zlib")}, Data: packed.Bytes()}, nil
}
