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
	gzip          bool   // text is to be compressed
	gzipped       string // the base64 of that, unless text has tokens and it is left to Terraform
	replaces      bool
	kept          *tf.Resource // holds the compressed text, once that is declared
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
		packed := encodeUserData(data)
		return userDataSpec{text: text, gzip: true, gzipped: packed.encoded, sha256: packed.sha256}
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

// digest changes whenever the user data does. It is empty if there is none. It is for the synth.
func (s userDataSpec) digest() any {
	switch {
	case s.kept != nil:
		return s.kept.Attr(keptGzip + ".sha256")
	case tf.HasToken(s.text + s.encoded):
		return tf.Exprf("sha256(%s)", s.text+s.encoded)
	}
	return s.sha256
}

// keptGzip is not in input, which terraform_data copies to an output that is never sensitive.
const keptGzip = "triggers_replace.gzip"

// keepGzipped keeps the compressed bytes in state for as long as the text stays the same. Releases of Go and of
// Terraform compress differently, and the provider would restart or replace the machine for that.
func (i *BurstableInstance) keepGzipped() *tf.Resource {
	s := i.spec.userData
	// The digest is that of the compressed data, since a machine's state is set again when the one in Restart changes.
	var text, data, digest any = fmt.Sprintf("%x", sha256.Sum256([]byte(s.text))), s.gzipped, s.sha256
	if tf.HasToken(s.text) {
		data = tf.Exprf("base64gzip(%s)", s.text)
		text, digest = tf.Exprf("sha256(%s)", s.text), tf.Exprf("sha256(%s)", data)
	}
	kept := map[string]any{"text": text, "gzip": map[string]any{"base64": data, "sha256": digest}}
	return i.core.addChild("GzippedUserData", tf.Config{
		Type:      "terraform_data",
		Lifecycle: tf.Lifecycle{IgnoreChanges: []string{keptGzip}},
		Body:      func() tf.Block { return tf.Block{"triggers_replace": kept} },
	})
}

func (i *BurstableInstance) declareUserData(m *machine) {
	s := &i.spec.userData
	switch {
	case s.gzip || tf.HasToken(s.encoded):
		encoded := tf.ExprOf(s.encoded)
		if s.gzip {
			s.kept = i.keepGzipped()
			encoded = tf.Later(func() tf.Expr { return s.kept.Attr(keptGzip + ".base64") })
		}
		m.body["user_data_base64"] = encoded
		// The provider does not check the size, and EC2 would only after the old machine had been stopped or destroyed.
		limit := base64.RawStdEncoding.EncodedLen(maxUserData)
		m.Lifecycle.Require(tf.Exprf(`length(replace(%s, "=", "")) <= %s`, encoded, limit),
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
