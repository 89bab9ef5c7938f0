package constructs

import (
	"regexp"
	"slices"

	"github.com/steady/steady/internal/tf"
)

// MetadataMode says which versions of the instance metadata service (IMDS) answer a machine.
type MetadataMode string

const (
	// MetadataV2 requires a session token, which keeps a forged request from reading the role's credentials.
	MetadataV2 MetadataMode = "v2"
	// MetadataV1AndV2 also answers old software that sends no token.
	MetadataV1AndV2 MetadataMode = "v1-and-v2"
	// MetadataOff answers nothing. The machine then gets no user data, SSH key or role credentials.
	MetadataOff MetadataMode = "off"
)

var metadataTagKey = regexp.MustCompile(`^[\w+=,.@:-]*$`)

type metadataSpec struct {
	mode     MetadataMode
	hopLimit int
	tags     bool
}

func checkMetadata(c *checker, p BurstableInstanceProps) metadataSpec {
	mode := choose(c, "Metadata", p.Metadata, MetadataV2, MetadataV1AndV2, MetadataOff)
	if mode == MetadataOff {
		if p.MetadataTags || p.MetadataHopLimit != 0 {
			c.problem("Metadata", `is "off", so MetadataTags and MetadataHopLimit can have no effect; leave them out`)
		}
		if p.Role != nil || p.InstanceProfileName+p.UserData+p.UserDataBase64+p.KeyPairName != "" {
			c.warn("Metadata", `is "off", so the machine cannot read its role's credentials, its user data or its `+
				`key pair; use "v2" if it needs them`)
		}
		return metadataSpec{mode: mode}
	}
	if hops := p.MetadataHopLimit; hops < 0 || hops > 64 {
		c.problem("MetadataHopLimit", "%d is out of range; use 1 to 64", hops)
	}
	if p.MetadataTags {
		checkMetadataTags(c, "Tags", "the key", p.Tags)
	}
	return metadataSpec{mode, p.MetadataHopLimit, p.MetadataTags}
}

func checkMetadataTags(c *checker, field, noun string, tags map[string]string) {
	for _, key := range tagKeys(tags) {
		if !metadataTagKey.MatchString(tf.WithoutTokens(key, "")) || slices.Contains([]string{".", "..", "_index"}, key) {
			c.problem(field, "%s %s cannot be served as metadata, whose keys hold only letters, digits and -_+=,.@: "+
				`and are not ".", ".." or "_index"; rename it, or switch MetadataTags off`, noun, show(key))
		}
	}
}

func (i *BurstableInstance) declareMetadata(m *machine) {
	s := i.spec.metadata
	options := tf.Block{"http_endpoint": "enabled", "http_tokens": "required", "instance_metadata_tags": "disabled"}
	options.Set("http_put_response_hop_limit", s.hopLimit)
	if s.tags {
		options["instance_metadata_tags"] = "enabled"
	}
	switch s.mode {
	case MetadataV1AndV2:
		options["http_tokens"] = "optional"
	case MetadataOff:
		// The provider sends no other option to a service that is off, so one written here would never settle.
		options = tf.Block{"http_endpoint": "disabled"}
	}
	m.body["metadata_options"] = options
}
