FROM python:3.11-slim AS build
RUN python -m venv /opt/querygram
ENV PATH=/opt/querygram/bin:$PATH
WORKDIR /source
COPY pyproject.toml requirements.lock README.md LICENSE ./
COPY stream stream
COPY consumers consumers
RUN pip install --no-cache-dir -c requirements.lock '.[entities,lemmas]'

FROM python:3.11-slim
RUN useradd --uid 10001 --user-group --create-home --home-dir /var/lib/querygram querygram
COPY --from=build /opt/querygram /opt/querygram
ENV PATH=/opt/querygram/bin:$PATH PYTHONUNBUFFERED=1 QUERYGRAM_HOST=0.0.0.0
# A number, so that Kubernetes can check runAsNonRoot.
USER 10001:10001
WORKDIR /var/lib/querygram
EXPOSE 8080
ENTRYPOINT ["querygram"]
CMD ["run"]
