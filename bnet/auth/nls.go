package auth

import (
	"crypto/rand"
	"crypto/sha1"
	"crypto/subtle"
	"encoding/binary"
	"math/big"
	"slices"
)

// NLS is the SRP variant of Warcraft III. Its numbers travel as 32 bytes, low byte first.
var (
	modulus, _ = new(big.Int).SetString("f8ff1a8b619918032186b68ca092b5557e976c78c73212d91216f6658523c787", 16)
	generator  = big.NewInt(47)
)

// Random gives a fresh salt or secret.
func Random() (b [32]byte) {
	_, _ = rand.Read(b[:]) // never fails
	return b
}

// Verifier is what a server keeps in place of the password.
func Verifier(name, password string, salt [32]byte) [32]byte {
	return toWire(power(generator, passwordKey(name, password, salt)))
}

// Proofs end an NLS exchange. Both ends reach the same ones if the password is right.
type Proofs struct {
	Client [20]byte // M1
	Server [20]byte // M2
}

// NLSClient is the client's side of one logon.
type NLSClient struct {
	Name, Password string
	Secret         [32]byte // from Random
}

// PublicKey is A.
func (c NLSClient) PublicKey() [32]byte { return toWire(power(generator, fromWire(c.Secret[:]))) }

// Proofs answers the server's salt and public key.
func (c NLSClient) Proofs(salt, serverKey [32]byte) Proofs {
	x := passwordKey(c.Name, c.Password, salt)
	base := new(big.Int).Sub(fromWire(serverKey[:]), power(generator, x))
	exponent := new(big.Int).Mul(scrambler(serverKey), x)
	exponent.Add(exponent, fromWire(c.Secret[:]))
	return prove(c.Name, salt, c.PublicKey(), serverKey, power(base.Mod(base, modulus), exponent))
}

// NLSServer is the server's side of one logon.
type NLSServer struct {
	Name           string
	Salt, Verifier [32]byte
	Secret         [32]byte // from Random
}

// PublicKey is B.
func (s NLSServer) PublicKey() [32]byte {
	key := power(generator, fromWire(s.Secret[:]))
	return toWire(key.Add(key, fromWire(s.Verifier[:])).Mod(key, modulus))
}

// Verify checks the client's proof and, if it holds, gives the server's own.
func (s NLSServer) Verify(clientKey [32]byte, proof [20]byte) (serverProof [20]byte, ok bool) {
	serverKey := s.PublicKey()
	base := power(fromWire(s.Verifier[:]), scrambler(serverKey))
	base.Mul(base, fromWire(clientKey[:])).Mod(base, modulus)
	proofs := prove(s.Name, s.Salt, clientKey, serverKey, power(base, fromWire(s.Secret[:])))
	// A zero base would make the shared secret zero, whatever the password.
	if base.Sign() == 0 || subtle.ConstantTimeCompare(proofs.Client[:], proof[:]) == 0 {
		return [20]byte{}, false
	}
	return proofs.Server, true
}

func prove(name string, salt, clientKey, serverKey [32]byte, shared *big.Int) Proofs {
	group, n := hash(generator.Bytes()), toWire(modulus)
	subtle.XORBytes(group, group, hash(n[:]))
	key := sessionKey(toWire(shared))
	client := hash(group, hash([]byte(upper(name))), salt[:], clientKey[:], serverKey[:], key)
	return Proofs{[20]byte(client), [20]byte(hash(clientKey[:], client, key))}
}

// sessionKey interleaves the hashes of the secret's even and odd bytes.
func sessionKey(shared [32]byte) []byte {
	key := make([]byte, 2*sha1.Size)
	for parity := range 2 {
		var half [16]byte
		for i := range half {
			half[i] = shared[2*i+parity]
		}
		for i, c := range hash(half[:]) {
			key[2*i+parity] = c
		}
	}
	return key
}

func passwordKey(name, password string, salt [32]byte) *big.Int {
	return fromWire(hash(salt[:], hash([]byte(upper(name+":"+password)))))
}

func scrambler(serverKey [32]byte) *big.Int {
	return big.NewInt(int64(binary.BigEndian.Uint32(hash(serverKey[:]))))
}

func power(base, exponent *big.Int) *big.Int { return new(big.Int).Exp(base, exponent, modulus) }

func hash(parts ...[]byte) []byte {
	sum := sha1.Sum(slices.Concat(parts...))
	return sum[:]
}

func fromWire(b []byte) *big.Int {
	b = slices.Clone(b)
	slices.Reverse(b)
	return new(big.Int).SetBytes(b)
}

func toWire(n *big.Int) (b [32]byte) {
	slices.Reverse(n.FillBytes(b[:]))
	return b
}
