package action

import (
	"bytes"
	"iter"

	"wisp/w3gs/wire"
)

// Sync is a whole number that a map copies to every client's game cache.
// Maps use it to report statistics to the host.
type Sync struct {
	Group, Key []byte
	Value      int32
	HasValue   bool // some platforms strip the value
}

// AppendSync appends a SyncInt action.
func AppendSync(b []byte, file, group, key string, value int32) []byte {
	return wire.AppendUint32(wire.AppendText(append(b, byte(SyncInt)), file, group, key), uint32(value))
}

// Syncs yields the records for one cache file. Bytes that only look like a
// record, inside another action, are passed over. If the payload cannot be
// walked to its end, some action was unknown or had another size than usual,
// and so what follows the last record is searched instead.
func Syncs(payload []byte, file string) iter.Seq[Sync] {
	return func(yield func(Sync) bool) { walkSyncs(payload, file, yield) }
}

func walkSyncs(payload []byte, file string, yield func(Sync) bool) {
	name := []byte(file)
	if !bytes.Contains(payload, name) {
		return
	}
	walked, taken := 0, 0
	for a := range All(payload) {
		walked += len(a)
		if record, n := decodeSync(a, file); n > 0 {
			if taken = walked; !yield(record) {
				return
			}
		}
	}
	if walked == len(payload) {
		return
	}
	for rest := payload[taken:]; len(rest) > 0; {
		start := bytes.Index(rest[1:], name) // behind the action's id
		if start < 0 {
			return
		}
		record, n := decodeSync(rest[start:], file)
		if n > 0 && !yield(record) {
			return
		}
		rest = rest[start+max(n, 1):]
	}
}

// decodeSync reads a record for file from the start of b. The size is 0 if there is none.
func decodeSync(b []byte, file string) (Sync, int) {
	id, end := ID(b[0]), 1+len(file)
	if id != SyncInt && id != SyncNoInt || len(b) <= end || b[end] != 0 || string(b[1:end]) != file {
		return Sync{}, 0
	}
	r := wire.NewReader(b[end+1:])
	record := Sync{Group: r.TextBytes(), Key: r.TextBytes(), HasValue: id == SyncInt}
	if record.HasValue {
		record.Value = int32(r.Uint32())
	}
	if r.Err() != nil {
		return Sync{}, 0
	}
	return record, len(b) - r.Len()
}
