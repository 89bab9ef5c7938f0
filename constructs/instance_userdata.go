package constructs

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/steady/steady/internal/tf"
)

const (
	maxUserData = 16384
	// maxGzipInput is what gzip's best ratio, 1,032 to 1, could fit into maxUserData.
	maxGzipInput = 1032 * maxUserData

	fetchTheRest = "have a short script fetch the rest"
)

// base64Like matches all text that the provider may take for base64, and decode, if it is given as user_data.
var base64Like = regexp.MustCompile(`^[A-Za-z0-9+/=\r\n]*$`)

// userDataSpec has at most one of text and encoded, which is base64. Either may hold tokens.
//
// Text is preferred. A plan shows it, and user_data is where the state of most existing machines has it: moving
// from there to user_data_base64 restarts the machine.
type userDataSpec struct {
	text, encoded string
	sha256        string // of the bytes that EC2 gets, if they are known at synth
	gzip          bool   // Terraform is to compress text
	replaces      bool
}

func checkUserData(c *checker, p BurstableInstanceProps) (s userDataSpec) {
	switch text, encoded := p.UserData, strings.TrimSpace(p.UserDataBase64); {
	case text != "" && encoded != "":
		c.problem("UserDataBase64", "is set together with UserData, and a machine has one user data; keep one")
	case encoded != "":
		if p.GzipUserData {
			c.problem("GzipUserData", "compresses UserData only; "+
				"switch it off, and compress UserDataBase64 before encoding it")
		}
		s = checkEncodedUserData(c, encoded)
	case text != "":
		s = checkUserDataText(c, text, p.GzipUserData)
	}
	s.replaces = p.ReplaceOnUserDataChange
	return s
}

func checkUserDataText(c *checker, text string, compress bool) userDataSpec {
	const tooLong = "has %s bytes, and EC2 takes %d; set GzipUserData for compression, or " + fetchTheRest
	if tf.HasToken(text) {
		if !survivesTerraform(tf.WithoutTokens(text, " ")) {
			c.problem("UserData", "has tokens beside bytes that Terraform would change, as they are not UTF-8 in "+
				"normal form C; normalise the text, or have the script decode those bytes from base64")
		}
		if known := len(tf.WithoutTokens(text, "")); known > maxGzipInput || !compress && known > maxUserData {
			c.problem("UserData", tooLong, fmt.Sprint("at least ", known), maxUserData)
			return userDataSpec{}
		}
		return userDataSpec{text: text, gzip: compress}
	}

	data := []byte(text)
	switch {
	case compress && len(data) > maxGzipInput:
		c.problem("UserData", "has %d bytes, which no compression fits into the %d that EC2 takes; "+fetchTheRest,
			len(data), maxUserData)
		return userDataSpec{}
	case compress:
		if data = gzipped(data); len(data) > maxUserData {
			c.problem("UserData", "has %d bytes after compression, and EC2 takes %d; "+fetchTheRest, len(data), maxUserData)
		}
	case len(data) > maxUserData:
		c.problem("UserData", tooLong, fmt.Sprint(len(data)), maxUserData)
		return userDataSpec{}
	case survivesTerraform(text) && !base64Like.MatchString(text):
		return userDataSpec{text: text, sha256: fmt.Sprintf("%x", sha256.Sum256(data))}
	}
	return encodeUserData(data)
}

func checkEncodedUserData(c *checker, encoded string) userDataSpec {
	if tf.HasToken(encoded) {
		return userDataSpec{encoded: encoded}
	}
	data, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(encoded), ""))
	if err != nil {
		c.problem("UserDataBase64", "is not base64 (%v); give plain text as UserData", err)
	} else if len(data) > maxUserData {
		c.problem("UserDataBase64", "holds %d bytes, and EC2 takes %d; compress them with gzip before encoding them",
			len(data), maxUserData)
	}
	return encodeUserData(data)
}

// encodeUserData puts the base64 on one line, as EC2 reads it back.
func encodeUserData(data []byte) userDataSpec {
	return userDataSpec{encoded: base64.StdEncoding.EncodeToString(data), sha256: fmt.Sprintf("%x", sha256.Sum256(data))}
}

// value is the user data as Terraform has it before any choice of argument.
func (s userDataSpec) value() tf.Expr {
	if s.gzip {
		return tf.Exprf("base64gzip(%s)", s.text)
	}
	return tf.ExprOf(s.text + s.encoded)
}

// digest changes whenever the user data does. It is empty if there is none.
func (s userDataSpec) digest() any {
	if tf.HasToken(s.text + s.encoded) {
		return tf.Exprf("sha256(%s)", s.value())
	}
	return s.sha256
}

func (i *BurstableInstance) declareUserData(m *machine) {
	s := i.spec.userData
	switch {
	case s.gzip || tf.HasToken(s.encoded):
		// The provider does not check the size, and EC2 would only after the old machine had been stopped or destroyed.
		m.body["user_data_base64"] = s.value()
		limit := base64.RawStdEncoding.EncodedLen(maxUserData)
		m.Lifecycle.Require(tf.Exprf(`length(replace(%s, "=", "")) <= %s`, s.value(), limit),
			fmt.Sprintf("The user data is over the %d bytes that EC2 takes; %s.", maxUserData, fetchTheRest))
	case tf.HasToken(s.text) && base64Like.MatchString(tf.WithoutTokens(s.text, "")):
		risky := tf.Exprf("can(regex(%s, %s))", base64Like.String(), s.text)
		m.body["user_data"] = tf.Exprf("%s ? null : %s", risky, s.text)
		m.body["user_data_base64"] = tf.Exprf("%s ? base64encode(%s) : null", risky, s.text)
	default:
		m.body.Set("user_data", s.text)
		m.body.Set("user_data_base64", s.encoded)
	}
	if s.text == "" || s.gzip {
		// For a machine that has one in its state, provider 6 would plan a restart to clear it. Provider 5 would
		// overwrite the user data with its own hash, at every deploy.
		m.Lifecycle.Ignore("user_data")
	}

	m.body.Set("user_data_replace_on_change", s.replaces && s.text+s.encoded != "")
	if s.replaces && tf.HasToken(s.text+s.encoded) {
		// For a value that is unknown at plan the provider plans an update, then fails the apply when it finds
		// that it must replace.
		i.replaceWith(&m.Lifecycle, i.core.remember("UserData", s.digest))
	}
}

// survivesTerraform reports whether text is the same as a Terraform string, which is always normalised Unicode.
func survivesTerraform(text string) bool {
	return utf8.ValidString(text) && norm.NFC.IsNormalString(text)
}

func gzipped(data []byte) []byte {
	var out bytes.Buffer
	// None of these can fail: the level is valid, and a buffer takes every write.
	w, _ := gzip.NewWriterLevel(&out, gzip.BestCompression)
	_, _ = w.Write(data)
	_ = w.Close()
	return out.Bytes()
}
