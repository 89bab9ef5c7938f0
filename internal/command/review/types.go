package review

import (
	"slices"
	"strings"
)

func set(names string) map[string]bool {
	all := map[string]bool{}
	for name := range strings.FieldsSeq(names) {
		all[name] = true
	}
	return all
}

// stateOnly are the types that stand for nothing outside the state.
var stateOnly = set(`terraform_data null_resource time_sleep time_static time_offset time_rotating
	aws_ec2_instance_state aws_rds_instance_state aws_acm_certificate_validation aws_ses_domain_identity_verification
	aws_lambda_invocation aws_default_vpc aws_default_subnet aws_default_security_group aws_default_route_table
	aws_default_network_acl aws_default_vpc_dhcp_options`)

// settings are the types that the code describes in full, so that putting it back restores them.
var settings = set(`
	local_file local_sensitive_file archive_file random_shuffle tls_cert_request tls_locally_signed_cert

	aws_iam_policy aws_iam_policy_attachment aws_iam_instance_profile aws_iam_role_policy aws_iam_user_policy
	aws_iam_group aws_iam_group_policy aws_iam_role_policy_attachment aws_iam_user_policy_attachment
	aws_iam_group_policy_attachment aws_iam_group_membership aws_iam_user_group_membership
	aws_iam_account_password_policy aws_iam_role_policies_exclusive aws_iam_role_policy_attachments_exclusive
	aws_organizations_policy aws_organizations_policy_attachment aws_ssoadmin_account_assignment
	aws_ssoadmin_managed_policy_attachment aws_ssoadmin_permission_set_inline_policy aws_identitystore_group_membership
	aws_kms_alias aws_kms_grant aws_kms_key_policy aws_secretsmanager_secret_policy aws_secretsmanager_secret_rotation
	aws_ram_principal_association aws_ram_resource_association aws_iam_user_policies_exclusive
	aws_iam_group_policies_exclusive aws_iam_user_policy_attachments_exclusive
	aws_iam_group_policy_attachments_exclusive aws_ssoadmin_customer_managed_policy_attachment
	aws_ssoadmin_permissions_boundary_attachment aws_api_gateway_rest_api_policy aws_cloudwatch_event_bus_policy
	aws_ecr_registry_policy aws_opensearch_domain_policy aws_elasticsearch_domain_policy aws_ses_identity_policy
	aws_kinesis_resource_policy aws_s3control_access_point_policy aws_lakeformation_permissions
	aws_cognito_identity_pool_roles_attachment aws_iot_policy_attachment

	aws_security_group aws_vpc_security_group_rules_exclusive
	aws_network_interface_sg_attachment aws_network_interface_attachment aws_network_acl aws_network_acl_rule
	aws_network_acl_association aws_subnet aws_route_table aws_main_route_table_association aws_flow_log
	aws_vpc_dhcp_options aws_vpc_dhcp_options_association aws_vpc_endpoint_policy
	aws_vpc_endpoint_security_group_association aws_ec2_managed_prefix_list_entry aws_route53_health_check
	aws_route53_query_log aws_route53_resolver_rule aws_ec2_client_vpn_authorization_rule
	aws_vpc_endpoint_service_allowed_principal

	aws_ec2_tag aws_launch_template aws_launch_configuration aws_placement_group aws_ebs_default_kms_key
	aws_ami_launch_permission aws_backup_vault_notifications aws_autoscaling_policy aws_autoscaling_schedule
	aws_autoscaling_lifecycle_hook aws_autoscaling_notification aws_autoscaling_group_tag aws_appautoscaling_target
	aws_appautoscaling_policy aws_appautoscaling_scheduled_action aws_ssm_association aws_ssm_document
	aws_ssm_maintenance_window aws_ssm_maintenance_window_target aws_ssm_maintenance_window_task

	aws_lb_target_group aws_alb_target_group aws_cloudfront_cache_policy aws_cloudfront_origin_request_policy
	aws_cloudfront_function aws_cloudfront_response_headers_policy aws_cloudfront_origin_access_control
	aws_wafv2_web_acl aws_wafv2_rule_group aws_wafv2_web_acl_logging_configuration aws_wafv2_regex_pattern_set

	aws_s3_bucket_acl aws_s3_bucket_ownership_controls aws_s3_bucket_lifecycle_configuration
	aws_s3_bucket_cors_configuration aws_s3_bucket_logging aws_s3_bucket_accelerate_configuration
	aws_s3_bucket_intelligent_tiering_configuration aws_s3_bucket_metric aws_s3_bucket_inventory
	aws_s3_bucket_request_payment_configuration aws_efs_file_system_policy aws_ecr_repository_policy
	aws_ecr_lifecycle_policy aws_ecr_pull_through_cache_rule

	aws_db_parameter_group aws_db_option_group aws_db_subnet_group aws_db_event_subscription
	aws_db_instance_role_association aws_rds_cluster_parameter_group aws_rds_cluster_role_association
	aws_elasticache_parameter_group aws_elasticache_subnet_group aws_docdb_subnet_group aws_redshift_subnet_group
	aws_docdb_cluster_parameter_group aws_redshift_parameter_group aws_dynamodb_resource_policy aws_dynamodb_tag

	aws_cloudwatch_metric_alarm aws_cloudwatch_composite_alarm aws_cloudwatch_dashboard aws_cloudwatch_event_rule
	aws_cloudwatch_event_target aws_cloudwatch_event_permission aws_cloudwatch_log_metric_filter
	aws_cloudwatch_log_resource_policy aws_cloudwatch_query_definition
	aws_scheduler_schedule aws_budgets_budget aws_config_config_rule aws_sns_topic_policy aws_sqs_queue_policy
	aws_sqs_queue_redrive_allow_policy aws_ses_receipt_rule

	aws_lambda_permission aws_lambda_layer_version aws_lambda_layer_version_permission
	aws_lambda_function_event_invoke_config aws_lambda_provisioned_concurrency_config aws_ecs_task_definition
	aws_ecs_cluster aws_ecs_cluster_capacity_providers aws_ecs_capacity_provider aws_eks_access_entry
	aws_eks_access_policy_association aws_eks_pod_identity_association aws_api_gateway_deployment
	aws_api_gateway_resource aws_api_gateway_method_response aws_api_gateway_method_settings
	aws_api_gateway_integration_response aws_api_gateway_authorizer aws_api_gateway_model
	aws_api_gateway_gateway_response aws_api_gateway_request_validator aws_api_gateway_usage_plan_key
	aws_apigatewayv2_deployment aws_apigatewayv2_authorizer aws_apigatewayv2_route_response
	aws_apigatewayv2_integration_response`)

// serving and guarding are like settings, but without them traffic stops, or data is less safe.
var (
	serving = set(`
	aws_lb_target_group_attachment aws_alb_target_group_attachment aws_lb_listener_rule aws_alb_listener_rule
	aws_lb_listener_certificate aws_alb_listener_certificate aws_elb_attachment aws_autoscaling_attachment
	aws_autoscaling_traffic_source_attachment aws_route aws_route_table_association aws_internet_gateway
	aws_internet_gateway_attachment aws_egress_only_internet_gateway aws_vpc_endpoint_route_table_association
	aws_vpc_endpoint_subnet_association aws_vpn_gateway_route_propagation aws_vpn_connection_route
	aws_ec2_client_vpn_route aws_ec2_transit_gateway_route aws_ec2_transit_gateway_route_table_association
	aws_ec2_transit_gateway_route_table_propagation aws_route53_zone_association aws_route53_resolver_rule_association
	aws_db_proxy_target aws_s3_bucket_website_configuration aws_s3_bucket_notification aws_sns_topic_subscription
	aws_lambda_alias aws_lambda_event_source_mapping aws_api_gateway_method aws_api_gateway_integration
	aws_apigatewayv2_route aws_apigatewayv2_integration`)
	guarding = set(`
	aws_backup_plan aws_backup_selection aws_backup_vault_policy aws_efs_backup_policy aws_s3_bucket_public_access_block
	aws_s3_account_public_access_block aws_s3_bucket_versioning aws_s3_bucket_replication_configuration
	aws_s3_bucket_server_side_encryption_configuration aws_s3_bucket_policy aws_ebs_encryption_by_default
	aws_wafv2_web_acl_association aws_sqs_queue_redrive_policy aws_cloudwatch_log_subscription_filter`)
)

// services hold no data, but what they serve stops while they are gone.
var services = set(`aws_lambda_function aws_ecs_service aws_eks_addon aws_eks_fargate_profile aws_nat_gateway
	aws_vpc_endpoint aws_vpc_peering_connection aws_ec2_transit_gateway_vpc_attachment aws_efs_mount_target
	aws_lb_listener aws_alb_listener aws_rds_cluster_instance aws_docdb_cluster_instance aws_neptune_cluster_instance
	aws_api_gateway_stage aws_api_gateway_base_path_mapping aws_apigatewayv2_stage aws_apigatewayv2_api_mapping`)

// losses says what goes with a type. A type that is in none of these tables is a loss too.
var losses = byType(map[string]string{
	"its future backups; the snapshots that it has taken stay, and never expire": lifecyclePolicy,

	"the machine, with its root disk and its addresses": `aws_instance aws_spot_instance_request aws_lightsail_instance`,
	"its machines, with their disks":                    `aws_autoscaling_group aws_eks_node_group`,
	"the volume and its data":                           `aws_ebs_volume aws_lightsail_disk`,
	"the database and its data": `aws_db_instance aws_rds_cluster aws_docdb_cluster aws_neptune_cluster
		aws_redshift_cluster aws_dynamodb_table aws_elasticache_cluster aws_elasticache_replication_group
		aws_memorydb_cluster aws_opensearch_domain aws_elasticsearch_domain`,
	"all that it holds": `aws_s3_bucket aws_efs_file_system aws_ecr_repository aws_backup_vault aws_glacier_vault
		aws_cloudwatch_log_group aws_cloudwatch_log_stream aws_codecommit_repository aws_eks_cluster
		aws_fsx_lustre_file_system aws_fsx_windows_file_system aws_s3_object aws_s3_bucket_object`,
	"the backup":                         `aws_ebs_snapshot aws_db_snapshot aws_db_cluster_snapshot aws_ami`,
	"the messages in it":                 `aws_sqs_queue aws_kinesis_stream aws_msk_cluster aws_mq_broker`,
	"the topic and its subscriptions":    `aws_sns_topic`,
	"the zone and its name servers":      `aws_route53_zone`,
	"the key, and all that it encrypted": `aws_kms_key aws_kms_external_key aws_kms_replica_key`,
	"the key":                            `aws_iam_user_ssh_key aws_iam_access_key aws_key_pair tls_private_key`,
	"its value": `aws_secretsmanager_secret aws_secretsmanager_secret_version aws_ssm_parameter random_password
		random_string random_id random_bytes random_pet random_uuid random_integer`,
	"the certificate and its ARN":          `aws_acm_certificate`,
	"the identity, and all that trusts it": `aws_iam_role aws_iam_user aws_cognito_user_pool_client`,
	"the pool and its users":               `aws_cognito_user_pool`,
	"the network's id":                     `aws_vpc`,
	"its address": `aws_eip aws_network_interface aws_lb aws_alb aws_elb aws_cloudfront_distribution
		aws_api_gateway_rest_api aws_apigatewayv2_api aws_lambda_function_url aws_globalaccelerator_accelerator`,
})

func byType(types map[string]string) map[string]string {
	all := map[string]string{}
	for what, names := range types {
		for name := range set(names) {
			all[name] = what
		}
	}
	return all
}

func byArguments(types map[string]string) map[string][]string {
	all := map[string][]string{}
	for name, arguments := range byType(types) {
		all[name] = strings.Fields(arguments)
	}
	return all
}

// unique has the arguments in which two objects may not agree. AWS refuses to make the second.
var unique = byArguments(map[string]string{
	"name": `aws_iam_role aws_iam_user aws_iam_group aws_iam_policy aws_iam_instance_profile aws_lb_target_group
		aws_alb_target_group aws_launch_template aws_launch_configuration aws_autoscaling_group aws_dynamodb_table
		aws_db_parameter_group aws_db_option_group aws_db_subnet_group aws_rds_cluster_parameter_group
		aws_elasticache_parameter_group aws_cloudwatch_log_group aws_ecr_repository aws_secretsmanager_secret
		aws_kms_alias aws_eks_cluster`,
	"name vpc_id":                  `aws_security_group`,
	"name cluster":                 `aws_ecs_service`,
	"key_name":                     `aws_key_pair`,
	"function_name":                `aws_lambda_function`,
	"identifier":                   `aws_db_instance aws_rds_cluster_instance`,
	"cluster_identifier":           `aws_rds_cluster`,
	"node_group_name cluster_name": `aws_eks_node_group`,
	"private_ip subnet_id":         `aws_instance`,
	"public_key username":          `aws_iam_user_ssh_key`,
})

// overwritten has the arguments by which AWS knows an object that it writes over without complaint.
var overwritten = byArguments(map[string]string{
	"role policy_arn":                 `aws_iam_role_policy_attachment`,
	"user policy_arn":                 `aws_iam_user_policy_attachment`,
	"group policy_arn":                `aws_iam_group_policy_attachment`,
	"name role":                       `aws_iam_role_policy`,
	"name user":                       `aws_iam_user_policy`,
	"name group":                      `aws_iam_group_policy`,
	"alarm_name":                      `aws_cloudwatch_metric_alarm`,
	"key bucket":                      `aws_s3_object`,
	"target_id target_group_arn port": `aws_lb_target_group_attachment aws_alb_target_group_attachment`,
	// https://github.com/hashicorp/terraform-provider-aws/issues/35121
	"port load_balancer_arn": `aws_lb_listener aws_alb_listener`,
	"bucket": `aws_s3_bucket_policy aws_s3_bucket_public_access_block aws_s3_bucket_versioning
		aws_s3_bucket_lifecycle_configuration aws_s3_bucket_cors_configuration aws_s3_bucket_website_configuration
		aws_s3_bucket_server_side_encryption_configuration aws_s3_bucket_notification
		aws_s3_bucket_replication_configuration`,
	"queue_url":          `aws_sqs_queue_policy aws_sqs_queue_redrive_policy`,
	"arn":                `aws_sns_topic_policy`,
	"permission_set_arn": `aws_ssoadmin_permission_set_inline_policy`,
})

// wholes are those of them that say all there is of something, under a name that no other account has.
var wholes = func() map[string]bool {
	all := map[string]bool{}
	for kind, arguments := range overwritten {
		all[kind] = len(arguments) == 1 && arguments[0] != "alarm_name"
	}
	return all
}()

// ownerArguments may name what a resource is a part of.
var ownerArguments = strings.Fields(`bucket target_id instance load_balancer_arn rest_api_id api_id cluster_identifier
	file_system_id vpc_id zone_id autoscaling_group_name topic_arn queue_url event_source_arn resource_arn`)

// covering are the arguments that say what a setting serves or guards, and placing those that say where.
var (
	covering = strings.Fields(`bucket file_system_id queue_url resource_arn backup_vault_name log_group_name resources
		selection_tag destination_cidr_block destination_ipv6_cidr_block destination_prefix_list_id route_key http_method`)
	placing = slices.Concat(covering, ownerArguments,
		strings.Fields(`route_table_id subnet_id listener_arn target_group_arn plan_id function_name resource_id role user
			group`))
)

// named has the type of what an argument names. If the plan makes none, an unknown value is one that exists.
var named = map[string]string{
	"role": "aws_iam_role", "user": "aws_iam_user", "group": "aws_iam_group", "policy_arn": "aws_iam_policy",
	"username": "aws_iam_user", "bucket": "aws_s3_bucket", "zone_id": "aws_route53_zone",
}

var needsSnapshotName = set(`aws_db_instance aws_rds_cluster aws_docdb_cluster aws_neptune_cluster
	aws_redshift_cluster`)

// usable are the types that AWS will not delete while one of the holders uses them.
var (
	usable = set(`aws_acm_certificate aws_security_group aws_lb_target_group aws_alb_target_group
		aws_wafv2_web_acl aws_api_gateway_deployment`)
	holders = set(`aws_instance aws_network_interface aws_db_instance aws_rds_cluster aws_vpc_endpoint
		aws_efs_mount_target aws_elasticache_cluster aws_elasticache_replication_group aws_lb aws_alb aws_elb
		aws_lb_listener aws_alb_listener aws_lb_listener_rule aws_alb_listener_rule aws_cloudfront_distribution
		aws_api_gateway_domain_name aws_apigatewayv2_domain_name aws_api_gateway_stage aws_ecs_service aws_lambda_function
		aws_eks_cluster aws_docdb_cluster aws_redshift_cluster aws_opensearch_domain aws_msk_cluster aws_mq_broker`)
)

const (
	lifecyclePolicy = "aws_dlm_lifecycle_policy"
	securityGroup   = "aws_security_group"
	defaultGroup    = "aws_default_security_group"
)

var ruleTypes = set(`aws_vpc_security_group_ingress_rule aws_vpc_security_group_egress_rule`)
