"""The bus between processes, over Apache Kafka."""
