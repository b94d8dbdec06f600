import { Dialog, type DialogProps } from "./Dialog";
import { Form, type FormProps } from "./Form";

export function FormDialog({ title, size, onClose, ...form }: DialogProps & FormProps) {
  return (
    <Dialog title={title} size={size} onClose={onClose}>
      <Form {...form} onCancel={onClose} />
    </Dialog>
  );
}
