# The jars are the same on every platform, so they are built natively.
FROM --platform=$BUILDPLATFORM maven:3.9-eclipse-temurin-17 AS build
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/root/.m2 \
    mvn --batch-mode --no-transfer-progress -Dquick -Parchive -Dmaven.test.skip \
    -pl catalog-server -am package
RUN mkdir /dist && tar -xzf catalog-server/target/deltaberg-*.tar.gz -C /dist --strip-components=1

FROM eclipse-temurin:17-jre
RUN useradd --uid 10001 --user-group --no-create-home --home-dir /tmp --shell /usr/sbin/nologin deltaberg
COPY --from=build /dist /opt/deltaberg

# Java 17 takes the encoding of file names from the locale.
ENV LC_ALL=C.UTF-8
RUN /opt/deltaberg/bin/deltaberg prepare
ENV JAVA_OPTS="-XX:MaxRAMPercentage=70 -XX:+ExitOnOutOfMemoryError"

# Large translations spool to /tmp, so it stays writable under a read-only root file system.
VOLUME /tmp
WORKDIR /tmp
USER 10001:10001
EXPOSE 8181
ENTRYPOINT ["/opt/deltaberg/bin/deltaberg"]
CMD ["serve", "--config", "/etc/deltaberg/deltaberg.yaml", "--host", "0.0.0.0", "--port", "8181"]
