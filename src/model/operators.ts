import { valueAt } from './collections';
import { groupOf, type KubeObject } from './object';

/** By API group, well-known kinds for which an operator makes pods. */
const KINDS_WITH_PODS: ReadonlyMap<string, readonly string[]> = new Map(
  Object.entries({
    'acid.zalan.do': ['postgresql'],
    'actions.github.com': ['AutoscalingRunnerSet'],
    'agent.k8s.elastic.co': ['Agent'],
    'apm.k8s.elastic.co': ['ApmServer'],
    'apps.kruise.io': ['CloneSet', 'StatefulSet', 'DaemonSet'],
    'argoproj.io': ['ArgoCD', 'Workflow', 'CronWorkflow', 'EventBus', 'EventSource', 'Sensor'],
    'beat.k8s.elastic.co': ['Beat'],
    'cassandra.datastax.com': ['CassandraDatacenter'],
    'ceph.rook.io': ['CephCluster', 'CephFilesystem', 'CephObjectStore'],
    'clickhouse.altinity.com': ['ClickHouseInstallation'],
    'elasticsearch.k8s.elastic.co': ['Elasticsearch'],
    'flink.apache.org': ['FlinkDeployment'],
    'grafana.integreatly.org': ['Grafana'],
    'install.istio.io': ['IstioOperator'],
    'jaegertracing.io': ['Jaeger'],
    'k8s.keycloak.org': ['Keycloak'],
    'k8s.mariadb.com': ['MariaDB'],
    'kafka.strimzi.io': ['Kafka', 'KafkaNodePool', 'KafkaConnect', 'KafkaMirrorMaker2', 'KafkaBridge'],
    'keda.sh': ['ScaledJob'],
    'kibana.k8s.elastic.co': ['Kibana'],
    'kubevirt.io': ['VirtualMachine', 'VirtualMachineInstance'],
    'logging.openshift.io': ['ClusterLogging', 'Elasticsearch'],
    'logstash.k8s.elastic.co': ['Logstash'],
    'loki.grafana.com': ['LokiStack'],
    'minio.min.io': ['Tenant'],
    'mongodbcommunity.mongodb.com': ['MongoDBCommunity'],
    'monitoring.coreos.com': ['Prometheus', 'PrometheusAgent', 'Alertmanager', 'ThanosRuler'],
    'mysql.oracle.com': ['InnoDBCluster'],
    'ocs.openshift.io': ['StorageCluster'],
    'opensearch.opster.io': ['OpenSearchCluster'],
    'opentelemetry.io': ['OpenTelemetryCollector'],
    'operator.victoriametrics.com': ['VMAgent', 'VMAlert', 'VMAlertmanager', 'VMCluster', 'VMSingle'],
    'postgres-operator.crunchydata.com': ['PostgresCluster'],
    'postgresql.cnpg.io': ['Cluster', 'Pooler'],
    'psmdb.percona.com': ['PerconaServerMongoDB'],
    'pxc.percona.com': ['PerconaXtraDBCluster'],
    'rabbitmq.com': ['RabbitmqCluster'],
    'ray.io': ['RayCluster', 'RayJob', 'RayService'],
    'redis.redis.opstreelabs.in': ['Redis', 'RedisCluster', 'RedisReplication'],
    'serving.knative.dev': ['Service'],
    'serving.kserve.io': ['InferenceService'],
    'sparkoperator.k8s.io': ['SparkApplication'],
    'tempo.grafana.com': ['TempoStack'],
  }),
);

/** Whether an operator makes pods for a custom resource, as its kind or a pod template in it tells. */
export function makesPodsByOperator(object: KubeObject): boolean {
  const group = groupOf(object);
  if (!group.includes('.')) return false;
  return (
    KINDS_WITH_PODS.get(group)?.includes(object.kind) === true ||
    Array.isArray(valueAt(object, ['spec', 'template', 'spec', 'containers']))
  );
}
