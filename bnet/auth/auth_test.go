package auth

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"wisp/testdata/corpus"
	"wisp/w3gs"
)

const formula = "A=3845581634 B=880823580 C=1363937103 4 A=A-S B=B-C C=C-A A=A-B"

type vectors struct {
	XSHA1 []struct {
		Input  corpus.Hex `json:"input_hex"`
		Digest corpus.Hex
	}
	Passwords []struct {
		Password string
		Proof    corpus.Hex
	} `json:"pvpgn_password_hash"`
	NLS struct {
		Cases []struct {
			Note, Username, Password string
			Salt, Verifier, M1, M2   corpus.Hex
			ClientSecret             corpus.Hex `json:"a"`
			ServerSecret             corpus.Hex `json:"b"`
			ClientKey                corpus.Hex `json:"A"`
			ServerKey                corpus.Hex `json:"B"`
		}
	}
	Keys []struct {
		Key             string
		ClientToken     uint32 `json:"client_token"`
		ServerToken     uint32 `json:"server_token"`
		Product, Public uint32
		Private, Block  corpus.Hex
	} `json:"cdkey26"`
	Revision struct {
		Cases []struct {
			Formula, MPQ string
			Files        []struct{ Size, K int }
			Checksum     uint32
		}
	} `json:"check_revision"`
}

func loadVectors(t *testing.T) vectors { return corpus.JSON[vectors](t, "realm/auth-vectors.json") }

func TestXSHA1Vectors(t *testing.T) {
	v := loadVectors(t)
	require.NotEmpty(t, v.XSHA1)
	for _, c := range v.XSHA1 {
		assert.Equal(t, [20]byte(c.Digest), XSHA1(c.Input), "%x", c.Input)
	}
	require.NotEmpty(t, v.Passwords)
	for _, c := range v.Passwords {
		assert.Equal(t, [20]byte(c.Proof), XSHA1([]byte(c.Password)), c.Password)
	}
}

func TestNLSVectors(t *testing.T) {
	cases := loadVectors(t).NLS.Cases
	require.NotEmpty(t, cases)
	for _, c := range cases {
		salt, want := [32]byte(c.Salt), Proofs{[20]byte(c.M1), [20]byte(c.M2)}
		client := NLSClient{c.Username, c.Password, [32]byte(c.ClientSecret)}
		server := NLSServer{c.Username, salt, Verifier(c.Username, c.Password, salt), [32]byte(c.ServerSecret)}
		assert.Equal(t, [32]byte(c.Verifier), server.Verifier, c.Note)
		assert.Equal(t, [32]byte(c.ClientKey), client.PublicKey(), c.Note)
		assert.Equal(t, [32]byte(c.ServerKey), server.PublicKey(), c.Note)
		assert.Equal(t, want, client.Proofs(salt, server.PublicKey()), c.Note)
		proof, ok := server.Verify(client.PublicKey(), want.Client)
		assert.True(t, ok, c.Note)
		assert.Equal(t, want.Server, proof, c.Note)
	}
}

func TestKeyVectors(t *testing.T) {
	cases := loadVectors(t).Keys
	require.NotEmpty(t, cases)
	for _, c := range cases {
		key, err := ParseKey(c.Key)
		require.NoError(t, err)
		assert.Equal(t, Key{c.Product, c.Public, [10]byte(c.Private)}, key, c.Key)
		assert.Equal(t, [36]byte(c.Block), key.Block(c.ClientToken, c.ServerToken), c.Key)
	}
}

func TestCheckRevisionVectors(t *testing.T) {
	cases := loadVectors(t).Revision.Cases
	require.NotEmpty(t, cases)
	for _, c := range cases {
		var files [][]byte
		for _, f := range c.Files {
			file := make([]byte, f.Size)
			for i := range file {
				file[i] = byte(7*i + f.K)
			}
			files = append(files, file)
		}
		sum, err := CheckRevision(c.Formula, c.MPQ, files...)
		require.NoError(t, err)
		assert.Equal(t, c.Checksum, sum, "%s %s", c.Formula, c.MPQ)
	}
}

func TestNLSPassesOnlyTheRightPassword(t *testing.T) {
	secret := rapid.Make[[32]byte]()
	rapid.Check(t, func(t *rapid.T) {
		password, salt := rapid.String().Draw(t, "password"), secret.Draw(t, "salt")
		server := NLSServer{"ann", salt, Verifier("ann", password, salt), [32]byte{1, 2, 3}}
		for typed, want := range map[string]bool{password: true, upper(password): true, password + "x": false} {
			client := NLSClient{"Ann", typed, secret.Draw(t, "secret")}
			_, ok := server.Verify(client.PublicKey(), client.Proofs(salt, server.PublicKey()).Client)
			require.Equal(t, want, ok)
		}
	})
}

func TestNLSRefusesAZeroClientKey(t *testing.T) {
	server := NLSServer{"ann", Random(), Verifier("ann", "secret", [32]byte{}), Random()}
	for _, key := range [][32]byte{{}, toWire(modulus)} {
		_, ok := server.Verify(key, prove("ann", server.Salt, key, server.PublicKey(), fromWire(nil)).Client)
		assert.False(t, ok)
	}
}

func TestLowerKeepsOtherBytes(t *testing.T) {
	assert.Equal(t, "[az]@É\xFF", Lower("[AZ]@É\xFF"))
}

func TestKeyMayBeTypedAsPrinted(t *testing.T) {
	want, err := ParseKey("246789BCDEFGHJKMNPRTVWXYZ2")
	require.NoError(t, err)
	got, err := ParseKey("246789-bcde-fghjkm-nprt-vwxyz2")
	require.NoError(t, err)
	assert.Equal(t, want, got)
	for _, bad := range []string{"", "246789", "246789BCDEFG0JKMNPRTVWXYZ2"} {
		_, err := ParseKey(bad)
		assert.ErrorIs(t, err, ErrBadKey)
	}
}

func TestGameFilesAreFoundInAnyCase(t *testing.T) {
	dir, saved := t.TempDir(), time.Date(2011, 3, 18, 20, 3, 55, 0, time.UTC)
	program := []byte("MZ\xBD\x04\xEF\xFE\x00\x00\x01\x00________\x1A\x00\x01\x00\x01\x19\x00\x00")
	for name, content := range map[string][]byte{"War3.EXE": program, "Warcraft III.exe": {1}, "storm.dll": {2}, "Game.dll": {3}} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), content, 0o600))
		require.NoError(t, os.Chtimes(filepath.Join(dir, name), saved, saved))
	}
	files, err := FindGameFiles(dir, w3gs.DefaultVersion)
	require.NoError(t, err)
	exe, err := files.Exe(formula, "IX86ver1.mpq")
	require.NoError(t, err)
	sum, err := CheckRevision(formula, "IX86ver1.mpq", program, []byte{2}, []byte{3})
	require.NoError(t, err)
	assert.Equal(t, Exe{0x011A0001, sum, "War3.EXE 03/18/11 20:03:55 26"}, exe)

	files, err = FindGameFiles(dir, w3gs.Version{Minor: 29})
	require.NoError(t, err)
	assert.Equal(t, GameFiles{filepath.Join(dir, "Warcraft III.exe")}, files)
}

func TestMissingGameFileIsNamedWithItsFolder(t *testing.T) {
	dir := t.TempDir()
	_, err := FindGameFiles(dir, w3gs.DefaultVersion)
	require.ErrorContains(t, err, dir+" holds no war3.exe")
}

func FuzzCheckRevision(f *testing.F) {
	f.Add(formula, "IX86ver1.mpq", []byte("game"))
	f.Fuzz(func(t *testing.T, formula, mpq string, file []byte) {
		backing := []byte(string(file) + "after")
		_, _ = CheckRevision(formula, mpq, backing[:len(file)])
		require.Equal(t, string(file)+"after", string(backing), "padding must not write to the caller's bytes")
	})
}

func FuzzParseKey(f *testing.F) {
	f.Add(strings.Repeat("Z", keyLength))
	f.Fuzz(func(t *testing.T, text string) {
		if key, err := ParseKey(text); err == nil {
			require.Less(t, key.Public, uint32(1<<26))
		}
	})
}
