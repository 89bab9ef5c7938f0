package tf

import "github.com/hashicorp/terraform-cdk-go/cdktf"

// ProviderSettings returns the body of a provider's block, overrides included and tokens unresolved.
func ProviderSettings(provider cdktf.TerraformProvider) map[string]any {
	blocks, _ := dig(unwrap(provider.ToTerraform()), "provider")[*provider.TerraformResourceType()].([]any)
	if len(blocks) == 0 {
		return nil
	}
	return dig(blocks[0])
}

// MovedFrom returns the address in the moved block that cdktf writes for a resource, as for MoveFromId, or nothing.
func MovedFrom(resource cdktf.TerraformResource) (address string) {
	if own, ok := resource.(*Resource); ok {
		return own.movedFrom
	}
	// jsii cannot pass on what HasResourceMove returns.
	if blocks, _ := dig(unwrap(resource.ToTerraform()))["moved"].([]any); len(blocks) > 0 {
		address, _ = dig(blocks[0])["from"].(string)
	}
	return address
}
