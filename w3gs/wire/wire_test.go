package wire

import (
	"bytes"
	"io"
	"net/netip"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestReaderIsLittleEndianAndKeepsBytesOfText(t *testing.T) {
	r := NewReader([]byte("\x01" + "\x02\x01" + "\x04\x03\x02\x01" + "\x08\x07\x06\x05\x04\x03\x02\x01" + "a\xff\x00" + "\x00" + "xyz"))
	require.EqualValues(t, 1, r.Uint8())
	require.EqualValues(t, 0x0102, r.Uint16())
	require.EqualValues(t, 0x01020304, r.Uint32())
	require.EqualValues(t, uint64(0x0102030405060708), r.Uint64())
	require.Equal(t, "a\xff", r.Text())
	require.Empty(t, r.Text())
	var two [2]byte
	r.Fill(two[:])
	require.Equal(t, "xy", string(two[:]))
	require.ErrorIs(t, r.Finish(), ErrLeftover)
	require.Equal(t, "z", string(r.Rest()))
	require.NoError(t, r.Finish())
}

func TestReaderRemembersItsFirstError(t *testing.T) {
	for name, overrun := range map[string]func(*Reader){
		"number":       func(r *Reader) { r.Uint32() },
		"unended text": func(r *Reader) { r.Text() },
		"address":      func(r *Reader) { r.Addr() },
		"negative":     func(r *Reader) { r.Skip(-1) },
	} {
		r := NewReader([]byte{1, 2, 3})
		overrun(r)
		r.Fail(io.EOF)
		require.Zero(t, r.Uint8(), name)
		require.ErrorIs(t, r.Finish(), ErrShort, name)
		r.Reset([]byte{7})
		require.EqualValues(t, 7, r.Uint8())
		require.NoError(t, r.Finish())
	}
}

func TestTextCannotSpillIntoTheNextField(t *testing.T) {
	require.Equal(t, "a\x00c\x00", string(AppendText(nil, "a\x00b", "c")))
}

func TestAddressHasABigEndianPortAndIsZeroUnlessIPv4(t *testing.T) {
	addr := netip.MustParseAddrPort("192.168.1.2:6112")
	want := []byte{2, 0, 0x17, 0xE0, 192, 168, 1, 2, 0, 0, 0, 0, 0, 0, 0, 0}
	require.Equal(t, want, AppendAddr(nil, addr))
	require.Equal(t, want, AppendAddr(nil, netip.MustParseAddrPort("[::ffff:192.168.1.2]:6112")))
	require.Equal(t, addr, NewReader(want).Addr())
	require.Equal(t, make([]byte, addrSize), AppendAddr(nil, netip.MustParseAddrPort("[::1]:6112")))
	require.Zero(t, NewReader(make([]byte, addrSize)).Addr())
}

func TestImpossibleLengthsAreRefusedBeforeTheBodyComes(t *testing.T) {
	for _, size := range []byte{0, 3, 101} {
		header := []byte{0xF7, 1, size, 0}
		_, err := NextFrame(header, 100)
		require.ErrorIs(t, err, ErrFrameLength)
		_, err = ReadFrame(bytes.NewReader(header), nil, 100)
		require.ErrorIs(t, err, ErrFrameLength)
	}
}

func TestFramesSurviveAnyChoppingOfTheStream(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		bodies := rapid.SliceOf(rapid.SliceOfN(rapid.Byte(), 0, 300)).Draw(t, "bodies")
		var stream []byte
		for i, body := range bodies {
			stream = AppendFrame(stream, 0xF7, byte(i), func(b []byte) []byte { return append(b, body...) })
		}
		slow := iotest.OneByteReader(bytes.NewReader(stream))
		var frame Frame
		for i, body := range bodies {
			var err error
			frame, err = ReadFrame(slow, frame, 304)
			require.NoError(t, err)
			require.Equal(t, []byte{0xF7, byte(i)}, []byte{frame.Magic(), frame.ID()})
			require.Equal(t, string(body), string(frame.Body()))
			partial, err := NextFrame(frame[:rapid.IntRange(0, len(frame)-1).Draw(t, "cut")], 304)
			require.NoError(t, err)
			require.Nil(t, partial)
		}
		_, err := ReadFrame(slow, nil, 304)
		require.ErrorIs(t, err, io.EOF)
	})
}

func FuzzBothFramersAgree(f *testing.F) {
	f.Add([]byte{0xF7, 1, 5, 0, 9, 0xF7, 2, 4, 0, 0xF7})
	f.Fuzz(func(t *testing.T, stream []byte) {
		for reader := bytes.NewReader(stream); ; {
			next, _ := NextFrame(stream, 1460)
			read, err := ReadFrame(reader, nil, 1460)
			require.Equal(t, next, read)
			if err != nil {
				return
			}
			stream = stream[len(next):]
		}
	})
}
