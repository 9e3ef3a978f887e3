package io.deltaberg.storage.s3;

import static java.util.Objects.requireNonNullElse;

import io.deltaberg.config.StorageSettings;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.services.s3.model.CreateMultipartUploadRequest;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;

/** Adds the headers without which some buckets deny a request, and drops a slow one. */
record S3RequestHeaders(StorageSettings settings) implements ExecutionInterceptor {
  @Override
  public SdkHttpRequest modifyHttpRequest(
      Context.ModifyHttpRequest call, ExecutionAttributes attributes) {
    SdkHttpRequest.Builder request = call.httpRequest().toBuilder();
    addTo(
        request,
        call.request() instanceof PutObjectRequest
            || call.request() instanceof CreateMultipartUploadRequest);
    // A client that follows redirects would ask leave to send even the smallest body.
    if (call.requestBody()
        .flatMap(RequestBody::optionalContentLength)
        .filter(length -> length < S3Bucket.SMALL_UPLOAD)
        .isPresent()) {
      request.removeHeader("Expect");
    }
    return request.build();
  }

  void addTo(SdkHttpRequest.Builder request, boolean createsObject) {
    if (Boolean.TRUE.equals(settings.requesterPays())) {
      request.putHeader("x-amz-request-payer", "requester");
    }
    // S3 rejects the encryption headers on every other call, the parts of an upload included.
    if (createsObject && (settings.encryption() != null || settings.kmsKey() != null)) {
      request.putHeader(
          "x-amz-server-side-encryption", requireNonNullElse(settings.encryption(), "aws:kms"));
      if (settings.kmsKey() != null) {
        request.putHeader("x-amz-server-side-encryption-aws-kms-key-id", settings.kmsKey());
      }
    }
  }
}
